import { lstat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { EXIT_CODES, InputError, type Manifest, POLICY_FILE } from "@veto/core";
import { findGenerated, openProject, policyText, propose, rootOf } from "@veto/propose";
import type { Command } from "commander";
import writeFileAtomic from "write-file-atomic";
import type { Io } from "../io.ts";
import { jsonOption, unsafeOption } from "../options.ts";
import { openLocalChecker } from "../reviews/local/checker.ts";
import { counted } from "../reviews/output/lines.ts";
import { manifestPrinter } from "../reviews/output/print.ts";
import { plain } from "../terminal.ts";
import { type Trial, tryProposal } from "./trial.ts";

interface InitOptions {
  force?: boolean;
  print?: boolean;
  try: boolean;
  json?: boolean;
  unsafeNoSandbox?: boolean;
}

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
  const proposal = { ...(await propose(project, io.env)), generated: await findGenerated(project) };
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
  if (proposal.generated.length > 0) {
    say(`  These look generated, and a comment there offers them for paths.unread: ${proposal.generated.join(", ")}`);
  }
  if (!options.try) return 0;

  say(`Trying it on ${project.commit.slice(0, 7)}.`);
  const checker = await openLocalChecker(io, options);
  const trial = await tryProposal(proposal, project, checker).finally(checker.close);
  await writeFileAtomic(file, policyText(trial.proposal));
  manifestPrinter(io, options, "local")(trial.manifest);
  if (trial.lackedTool)
    say(`\`toolchain\` is written as a comment, since ${trial.lackedTool}. Install it, or name an \`image\`.`);
  for (const line of conclusionOf(trial)) say(line);
  return countFailedTests(trial.manifest) > 0 ? EXIT_CODES.inconclusive : EXIT_CODES[trial.manifest.outcome];
}

function conclusionOf({ proposal, manifest }: Trial): string[] {
  const retry = `\`veto review --trial --policy ${POLICY_FILE}\` tries an edit.`;
  if (manifest.reasons.some(({ code }) => code === "registry_unreachable")) {
    return [
      "The install could not reach a registry from this machine, so the policy has not been tried.",
      "Check the network, the proxy and the mirror, then run `veto init --force`.",
    ];
  }
  if (manifest.outcome !== "passed") return [`The trial did not pass. Fix the cause or edit ${POLICY_FILE}; ${retry}`];
  const comments = Object.keys(proposal.offered ?? {}).map(
    (name) => `The step ${name} fails on this commit, so it is written as a comment.`,
  );
  const failed = countFailedTests(manifest);
  if (failed === 0) return [...comments, `The policy works. Commit ${POLICY_FILE}: reviews read it from their base.`];
  return [
    ...comments,
    `Under this policy, ${counted(failed, "test")} failed on this commit. A review excuses a test that fails on its base, so such a test checks nothing.`,
    `See why with \`veto logs --local ${manifest.id}\`. Fix the cause or edit ${POLICY_FILE}; ${retry}`,
  ];
}

function countFailedTests({ tests, step_tests = {} }: Manifest): number {
  return [tests, ...Object.values(step_tests)].reduce((sum, summary) => sum + (summary?.failed ?? 0), 0);
}
