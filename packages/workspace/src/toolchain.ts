import { stripVTControlCharacters } from "node:util";
import { clipped, digestOf, Fault, named } from "@veto/core";
import { isBlob, type TreeEntry } from "@veto/git";
import { LRUCache } from "lru-cache";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { applyEdits } from "./edits.ts";
import { execute } from "./execute.ts";
import type { Snapshot } from "./repository.ts";
import type { WorkspaceOptions } from "./trees.ts";

const TIMEOUT_S = 60;

/** Any other name is a program that answers `--version`. */
const QUESTIONS: Record<string, string> = {
  go: "go version",
  helm: "helm version",
  java: "java -version",
  maven: "mvn --version",
  openssl: "openssl version",
  python: "if command -v python >/dev/null; then python --version; else python3 --version; fi",
  rust: "rustc --version",
  zig: "zig version",
};

/** The files at a tree's root by which version managers choose among what is installed. */
const CHOICES = [
  ...[".tool-versions", "mise.toml", ".mise.toml", ".python-version", ".ruby-version", ".java-version"],
  ...[".node-version", ".nvmrc", "package.json", "rust-toolchain", "rust-toolchain.toml", "go.mod", "global.json"],
];

export type Asker = Pick<WorkspaceOptions, "repository" | "driver" | "rules" | "head" | "base" | "signal">;

/** Asks tools for their versions, in the sandbox and before bootstrap. It remembers those that would do. */
export class Toolchains {
  readonly #known = new LRUCache<string, string>({ max: 1000 });

  /** The version of each tool that the policy names. Throws a Fault, which is the change's if only it lacks one. */
  async versions(asker: Asker): Promise<Record<string, string>> {
    const { repository, driver, rules, head } = asker;
    const sees = [repository.mirror.folder, driver.toolchain, rules.env, choicesIn(head)];
    const versions: Record<string, string> = {};
    for (const [tool, range] of Object.entries(rules.toolchain ?? {})) {
      const key = digestOf([sees, tool, range]);
      versions[tool] = this.#known.get(key) ?? (await demandWithControl(tool, range, asker));
      this.#known.set(key, versions[tool]);
    }
    return versions;
  }
}

function choicesIn({ tree }: Snapshot): TreeEntry[] {
  return CHOICES.flatMap((name) => tree.entries.get(name) ?? []).filter(isBlob);
}

/** The change is blamed only if it edits a choice, and lacks the tool both before and after the base has it. */
async function demandWithControl(tool: string, range: string, asker: Asker): Promise<string> {
  const { head, base } = asker;
  try {
    return await demand(tool, range, head, asker);
  } catch (error) {
    if (!base || !isMissing(error)) throw error;
    const edited = CHOICES.filter((name) => head.tree.entries.get(name)?.hash !== base.tree.entries.get(name)?.hash);
    if (edited.length === 0 || !(await demand(tool, range, base, asker).catch(() => undefined))) throw error;
    return demand(tool, range, head, asker).catch((again: unknown) => {
      if (!isMissing(again)) throw again;
      throw new Fault("bootstrap_failed", `${again.message}, once ${named(edited)} is edited. The base finds it`);
    });
  }
}

function isMissing(error: unknown): error is Fault {
  return error instanceof Fault && error.code === "toolchain_missing";
}

async function demand(tool: string, range: string, side: Snapshot, asker: Asker): Promise<string> {
  const { repository, driver, rules, signal } = asker;
  if (validRange(range) === null) {
    throw new Fault("policy_invalid", `policy: toolchain.${tool}: expected a version such as "22" or ">=20 <23"`);
  }
  const run = Object.hasOwn(QUESTIONS, tool) ? String(QUESTIONS[tool]) : `${tool} --version`;
  const sandbox = await driver.open({ layers: [] });
  try {
    await applyEdits(sandbox, repository, side.tree, new Map(choicesIn(side).map((entry) => [entry.path, entry])));
    const step = { name: tool, run, env: rules.env, timeout_s: TIMEOUT_S };
    const { exitCode, log } = await execute(sandbox, step, { limits: rules.limits, signal });
    const said = stripVTControlCharacters(log.toString());
    const version = exitCode === 0 ? versionIn(said, tool) : undefined;
    if (version !== undefined && satisfies(padded(version), range)) return version;
    const lack =
      exitCode === 127 ? "does not have it" : `gives no version for it: ${clipped(said, 300) || "no output"}`;
    const place = rules.image ? "its image" : "the worker";
    throw new Fault(
      "toolchain_missing",
      `the policy needs ${tool} ${range}, and ${place} ${version ? `has ${version}` : lack}`,
    );
  } finally {
    await sandbox.dispose();
  }
}

/** Such as 22.3.0, from whatever a tool prints around it. */
export function versionIn(output: string, tool: string): string | undefined {
  const answer = output.replace(/^\W*(?:npm )?(?:warn|notice|info|picked up|go: downloading).*/gim, "");
  // Java 8 calls itself 1.8.0_292, and the first release of each later one has no dot.
  const java = tool === "java" ? / version "(?:1\.)?(\d+(?:\.\d+){0,2})/.exec(answer)?.[1] : undefined;
  return java ?? /\d+(?:\.\d+){1,2}/.exec(answer)?.[0] ?? /\b\d+\b/.exec(answer)?.[0];
}

function padded(version: string): string {
  return `${version}.0.0`.split(".", 3).map(Number).join(".");
}
