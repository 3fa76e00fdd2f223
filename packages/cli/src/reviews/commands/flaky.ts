import { type FlakyTest, flakyKeySchema, flakyRequestSchema, repoSchema, validate } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { examples, jsonOption, localOption } from "../../options.ts";
import { note, printJson, printLines, table } from "../output/lines.ts";
import { type SourceFlags, withSource } from "../source.ts";
import { absoluteRepo, enclosingRepo } from "../tasks/files.ts";

interface FlakyFlags extends SourceFlags {
  repo?: string;
  until?: string;
  json?: boolean;
}

export function flakyCommand(command: Command, io: Io): void {
  const subcommand = (usage: string, description: string, fallback: string): Command =>
    command
      .command(usage)
      .description(description)
      .option("--repo <repo>", `as its tasks name it (default: ${fallback})`)
      .addOption(localOption())
      .addOption(jsonOption());
  const repoOf = ({ repo }: FlakyFlags): string => absoluteRepo(repo ?? enclosingRepo(io.cwd), io.cwd);

  subcommand("list", "list the tests that are known to flake", "all").action(async (flags: FlakyFlags) => {
    const repo = flags.repo === undefined ? undefined : validate(repoSchema, repoOf(flags), "--repo");
    const tests = await withSource(io, flags, (source) => source.flakyTests(repo));
    if (tests.length === 0) note(io, "No test is known to flake.");
    else print(tests, flags, io);
  });

  subcommand("add <name>", 'record a test, named "suite > name", as flaky', "the current one")
    .option("--until <date>", "its last day, as YYYY-MM-DD (default: 30 days after it was last seen to flake)")
    .addHelpText("after", examples('veto flaky add "test/net.test.js > reconnects" --until 2030-06-30'))
    .action(async (name: string, flags: FlakyFlags) => {
      const request = validate(flakyRequestSchema, { repo: repoOf(flags), name, until: flags.until }, "flaky test");
      const test = await withSource(io, flags, (source) => source.addFlakyTest(request));
      print([test], flags, io);
      if (Date.parse(test.until) < Date.now()) note(io, "That date has passed, so the record has already expired.");
    });

  subcommand("remove <name>", "forget a flaky test", "the current one").action(async (name, flags) => {
    const key = validate(flakyKeySchema, { repo: repoOf(flags), name }, "flaky test");
    print([await withSource(io, flags, (source) => source.removeFlakyTest(key))], flags, io);
  });
}

function print(tests: FlakyTest[], { json }: FlakyFlags, io: Io): void {
  if (json) {
    for (const test of tests) printJson(io, test);
    return;
  }
  const rows = tests.map(({ name, repo, last_seen, until, added_by }) => [
    name,
    repo,
    last_seen?.slice(0, 10) ?? "-",
    until.slice(0, 10),
    added_by ?? "-",
  ]);
  printLines(io, table([["TEST", "REPOSITORY", "LAST SEEN", "UNTIL", "ADDED BY"], ...rows]));
}
