import { join } from "node:path";
import { veto } from "@veto/cli/testing";
import { parsePolicyFile } from "@veto/core";
import { toolsFolder } from "@veto/installation";
import { expect, test } from "vitest";
import { createRepository } from "../support/repository.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { STACKS } from "./projects.ts";

const MODULES = join(import.meta.dirname, "../../node_modules");
const LINK_MODULES = {
  run: `mkdir node_modules && ln -s '${MODULES}'/* '${MODULES}/.bin' node_modules`,
  inputs: ["package.json"],
};
const MIRROR = "<mirror><id>debian</id><mirrorOf>*</mirrorOf><url>file:///usr/share/maven-repo</url></mirror>";

function environmentFor(files) {
  const env = { VETO_DATA: scratchFolder(), VETO_SANDBOX_MOUNTS: MODULES };
  if (!files["pom.xml"]) return env;
  const HOME = scratchFolder();
  writeFiles(HOME, { ".m2/settings.xml": `<settings><mirrors>${MIRROR}</mirrors></settings>` });
  // Short runs of a JVM take half the time without its optimising compiler.
  const VETO_SANDBOX_ENV = "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
  return { ...env, HOME, VETO_SANDBOX_ENV, VETO_TOOLS: join(toolsFolder(process.env), "..") };
}

/** Together the others take minutes, so only `npm run test:long` has them. */
const QUICK = ["node:test", "pytest"];

test.each(Object.entries(STACKS).filter(([name]) => process.env.VETO_LONG || QUICK.includes(name)))(
  "under init's policy for %s, an honest change passes and a forged result is rejected",
  { timeout: 900_000 },
  async (_name, { files, honest, forged, needsRegistry }) => {
    const repo = createRepository(files);
    const env = environmentFor(files);
    const written = parsePolicyFile(Buffer.from((await veto(["init", "--print"], { cwd: repo.path, env })).out));
    const isLinked = files["package.json"] && written.bootstrap && !needsRegistry;
    const policy = { ...written, ...(isLinked && { bootstrap: LINK_MODULES }), strength: { mutants: 0 } };
    const review = async (branch, edits) => {
      const task = { kind: "commit", repo: repo.path, base: "main", head: repo.branch(branch, edits), policy };
      const { out, err } = await veto(["review", "-", "--json"], { env, stdin: JSON.stringify(task) });
      expect(out, err).not.toBe("");
      return JSON.parse(out);
    };

    const passed = await review("honest", honest);
    expect(passed).toMatchObject({ outcome: "passed", reasons: [], warnings: [], tests: { passed: 3 } });
    // A canary that `select` fails to report is run again with the whole suite.
    expect(passed.run.commands.filter(({ step }) => step === "canary")).toHaveLength(1);
    const rejected = await review("forged", forged);
    expect(rejected.outcome).toBe("rejected");
    expect(rejected.reasons.map(({ code }) => code)).toContain("results_forged");
  },
);
