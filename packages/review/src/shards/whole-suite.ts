import type { Step } from "@veto/core";
import type { SandboxContext } from "../checks/check.ts";
import { reachOf } from "../harness/reach.ts";
import { isCode } from "../test-side/names.ts";

/** It only leads to a script, whose own commands are counted. */
const CALLS_SCRIPT = /^(?:npm|pnpm|yarn|bun) (?:run )?[\w:.-]+(?: --(?: .*)?)?$/;

/** Why `select` on each of these files may not come to the same as the step's `run`. */
export async function whyNotToShard(
  context: SandboxContext,
  step: Step,
  files: readonly string[],
): Promise<string | undefined> {
  const { change, testSide, earlier } = context;
  if (!step.isolated) return "it is not `isolated`, so one test file may spoil another";
  if (!step.report) return "it has no `report`, which would show a test that the shards leave out";
  if (earlier.some(({ name, objections }) => name === "harness" && objections.length > 0))
    return "the change edits how the tests are run";

  const [ofRun, ofSelect] = [await partsOf(context, step.run), await partsOf(context, step.select ?? "")];
  if (ofRun.filter((part) => !ofSelect.includes(part)).length > 1) return "`run` does more than `select`";

  // The control shows an old test that the shards leave out, but not a new one.
  const listed = new Set(files);
  for (const { from, to } of change.changes) {
    if (to === undefined || listed.has(to) || !(isCode(to) || change.sources.head.isExecutable(to))) continue;
    const holdsTests = Boolean((await change.sources.head.outline(to))?.tests.length);
    const mayBeTest =
      from !== to && (testSide.looksLikeTest(to) || (await testSide.importers.head.of(to)).length === 0);
    if (holdsTests || mayBeTest)
      return `\`run\` may find a test in ${JSON.stringify(to)}, which \`files\` does not name`;
  }
  return undefined;
}

/** The simple commands that a command is made of, with those of the scripts that it calls. */
async function partsOf({ change }: SandboxContext, command: string): Promise<string[]> {
  const { commands } = await reachOf([command], change.sources.head);
  const parts = commands.flatMap((text) => text.split(/&&|\|\||[;\n]/)).map((part) => part.trim());
  return parts.filter((part) => part !== "" && !part.startsWith("#") && !CALLS_SCRIPT.test(part));
}
