import { posix } from "node:path";
import type { JsonObject } from "../python/json.ts";
import { listOf, textOf } from "./values.ts";

const words = (...groups: string[]): Set<string> => new Set(groups.join(" ").split(" "));

/** What mac's hub counts as source or build files. */
const EXTENSIONS = words(
  "c cc cpp h hpp m mm rs go swift dart java kt kts scala clj cljs cs fs fsx ml mli erl hrl ex exs",
  "js jsx mjs ts tsx vue svelte html css scss py rb php lua jl r sh bash zsh fish",
  "toml yaml yml ini cfg lock hcl tf tfvars bazel bzl gradle csproj fsproj vcxproj props targets",
);
const NAMES = words(
  "Makefile CMakeLists.txt BUILD WORKSPACE Dockerfile Containerfile Gemfile Rakefile Pipfile requirements.txt pom.xml",
  "go.mod go.sum go.work go.work.sum package.json package-lock.json tsconfig.json turbo.json deno.json bun.lockb",
);

/** Veto does not run CodeGraph, so the audit is always a skipped one. */
export function skippedAudit(filesChanged: unknown): JsonObject {
  const paths = listOf(filesChanged).map((path) =>
    textOf(path)
      .replaceAll("\\", "/")
      .replace(/^(?:\.?\/)+/, ""),
  );
  const relevant = [...new Set(paths)].filter(
    (path) => NAMES.has(posix.basename(path)) || EXTENSIONS.has(posix.extname(path).slice(1).toLowerCase()),
  );
  return {
    schema: "mac.codegraph_audit.v1",
    status: "skipped",
    reason: relevant.length === 0 ? "non_code_change" : "hint_unavailable",
    relevant_files: relevant,
    commands: [],
  };
}
