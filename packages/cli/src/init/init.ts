import { lstat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { EXIT_CODES, InputError, type Manifest, POLICY_FILE, parsePolicyFile, parseTask } from "@veto/core";
import type { Command } from "commander";
import writeFileAtomic from "write-file-atomic";
import type { Io } from "../io.ts";
import { jsonOption, unsafeOption } from "../options.ts";
import { openLocalChecker } from "../reviews/local/checker.ts";
import { manifestPrinter } from "../reviews/output/print.ts";
import { plain } from "../terminal.ts";
import { policyText } from "./policy-text.ts";
import { openProject, type Project, rootOf } from "./project.ts";
import { propose } from "./propose.ts";

interface InitOptions {
  force?: boolean;
  print?: boolean;
  try: boolean;
  json?: boolean;
  unsafeNoSandbox?: boolean;
}

/** A review needs a change, so the trial makes one that no test can notice. */
const HARMLESS_PATCH = `diff --git a/.veto-trial b/.veto-trial
new file mode 100644
--- /dev/null
+++ b/.veto-trial
@@ -0,0 +1 @@
+This file exists only in the trial of a policy.
`;

export function initCommand(command: Command, io: Io): void {
  command
    .argument("[folder]", "anywhere in the repository", ".")
    .option("--force", "replace a .veto.yml that exists")
    .option("--print", "print the policy; write and try nothing")
    .option("--no-try", "only write the policy")
    .addOption(jsonOption().conflicts("print"))
    .addOption(unsafeOption())
    .action((folder, options) => init(folder, options, io).then(io.setExitCode));
}

async function init(folder: string, options: InitOptions, io: Io): Promise<number> {
  const say = (line: string): boolean => io.stderr.write(`${plain(line)}\n`);
  const project = await openProject(await rootOf(resolve(io.cwd, folder), io.env), io.env);
  const proposal = await propose(project, io.env);
  const text = policyText(proposal);
  if (options.print) {
    io.stdout.write(text);
    return 0;
  }

  const file = join(project.root, POLICY_FILE);
  if (!options.force && (await lstat(file).catch(() => undefined))) {
    throw new InputError(`${file} exists. --force replaces it, and --print shows what would be written`);
  }
  await writeFileAtomic(file, text);
  say(`Found ${proposal.found}, and wrote ${file}.`);
  for (const note of [proposal.bootstrap, proposal.test].flatMap((section) => section?.notes ?? [])) say(`  ${note}`);
  if (!options.try) return 0;

  say(`Trying it on ${project.commit.slice(0, 7)}.`);
  const manifest = await tryPolicy(text, project, options, io);
  manifestPrinter(io, options, "local")(manifest);
  say(
    manifest.outcome === "passed"
      ? `The policy works. Commit ${POLICY_FILE}: reviews read it from their base.`
      : `The trial did not pass. Fix the cause or edit ${POLICY_FILE}; \`veto review --policy ${POLICY_FILE}\` tries an edit.`,
  );
  return EXIT_CODES[manifest.outcome];
}

async function tryPolicy(text: string, { root, commit }: Project, options: InitOptions, io: Io): Promise<Manifest> {
  const policy = parsePolicyFile(Buffer.from(text));
  const task = parseTask({ kind: "patch", repo: root, base: commit, patch: HARMLESS_PATCH, policy });
  const checker = await openLocalChecker(io, options);
  try {
    return await checker.review(task);
  } finally {
    await checker.close();
  }
}
