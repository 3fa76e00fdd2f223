import type { TestProposal } from "./proposal.ts";

export interface Runner {
  name: string;
  /** Matches a command up to the place where the runner's flags go. */
  call: RegExp;
  /** The flags that would fight the report: other reporters, stopping at the first failure, watching. */
  unwanted?: RegExp;
  format: NonNullable<TestProposal["report"]>["format"];
  /** Absent for a runner that reports on standard output. */
  flags?(file: string): string;
  variables?(file: string): string;
  /** A package that the report needs. */
  needs?: string;
}

const program = (names: string): RegExp => new RegExp(`^(?:\\S+ +)*?(?:\\S*/)?(?:${names})(?:\\.[cm]?js)?(?= |$)`);
const flags = (valued: string, bare: string): RegExp =>
  new RegExp(` +(?:(?:${valued})(?:=| +)(?:"[^"]*"|'[^']*'|\\S+)|(?:${bare}))(?= |$)`, "g");

export const RUNNERS: Runner[] = [
  {
    name: "node:test",
    call: /^(?:\S+ +)*?(?:node|tsx) +(?:\S+ +)*?--test(?= |$)/,
    unwanted: flags("--test-reporter(?:-destination)?", "--watch"),
    format: "tap",
    flags: (file) =>
      `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=tap --test-reporter-destination=${file}`,
  },
  {
    name: "vitest",
    call: new RegExp(`${program("vitest").source}(?: +run(?= |$))?`),
    unwanted: flags("--reporter|--outputFile[.\\w]*|--bail", "--run|--watch|-w|watch|--ui"),
    format: "junit",
    flags: (file) => `--run --reporter=default --reporter=junit --outputFile.junit=${file}`,
  },
  {
    name: "jest",
    call: program("jest"),
    unwanted: flags("--reporters", "--ci|--watch(?:All)?|--bail(?:=\\d+)?|-b"),
    format: "junit",
    // --ci comes last, since --reporters takes every word that follows it.
    flags: () => "--reporters=default --reporters=jest-junit --ci",
    variables: (file) =>
      `JEST_JUNIT_OUTPUT_FILE=${file} JEST_JUNIT_SUITE_NAME={filepath} JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true`,
    needs: "jest-junit",
  },
  {
    name: "mocha",
    call: new RegExp(`${program("_?mocha").source}(?: +--(?= |$))?`),
    unwanted: flags("--reporter(?:-options?)?|-R|-O", "--bail|-b|--watch|-w"),
    format: "junit",
    flags: (file) => `--reporter xunit --reporter-options output=${file}`,
  },
  { name: "tape", call: program("tape"), format: "tap" },
];

/** A file that uses tape is its own runner. */
export const TAPE_BY_NODE: Runner = { name: "tape", call: /^(?:\S+ +)*?node(?= +\S*test)/, format: "tap" };

/** The command with its report turned on, and without a formatter that its output was piped to. */
export function withReport(command: string, runner: Runner, file: string): string {
  const unpiped = command.replace(/ *\| *[\w./-]+(?: +[\w=-]+)*$/, "");
  const start = runner.call.exec(unpiped)?.[0] ?? "";
  const rest = runner.unwanted ? unpiped.slice(start.length).replace(runner.unwanted, "") : unpiped.slice(start.length);
  return [runner.variables?.(file), start, runner.flags?.(file), rest.trim()].filter(Boolean).join(" ");
}
