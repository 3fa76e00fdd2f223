import { InvalidReport } from "../limits.ts";
import { eachLine } from "../lines.ts";
import { fileOfTest, type Target, targetIn, UNKNOWN_TARGET } from "./libtest-targets.ts";
import type { Observation, Recorder } from "./recorder.ts";
import type { Status } from "./results.ts";
import { BUILD_FAILED, CRASHED } from "./stand-ins.ts";

/** What a test prints past the capture can stand before, inside or after any of these. */
const RUNNING = /(?:^|\W)running (\d+) tests?$/;
const TEST = /test (\S+(?: - .*?)?) \.\.\.(?: |$)(.*)/;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured/;
const LIST = /^(?:failures|successes):$/;
const MODE = / - (?:should panic|compile fail|compile)$/;
const DOC_TEST = /^(\S+) - .*?\(line (\d+)\)$/;
const DEATH = /has overflowed its stack$|(?<=\()signal: \d+.*(?=\)$)/;
const LINE_CHARS = 2000;
const OUTPUT_CHARS = 64_000;

/** The output of one test binary. */
interface Binary {
  target: Target;
  planned: number;
  tests: { name: string; said: string }[];
  /** Set once the results are over. It has an entry for each test, and fills with what the failed ones printed. */
  outputs?: Map<string, string>;
  printing?: string | undefined;
  /** The list of names that the lines so far end in. The last before the summary names the failures. */
  list?: { heading: string; names: string[] } | undefined;
  death?: string | undefined;
}

/** Reads what `cargo test` prints on stable Rust. With its standard error, each binary is a suite. */
export async function readLibtest(output: string, recorder: Recorder): Promise<void> {
  let binary: Binary | undefined;
  let target = UNKNOWN_TARGET;
  let compilerError = "";
  let isReport = false;
  await eachLine(output, (whole) => {
    const line = whole.slice(0, LINE_CHARS);
    const counts = SUMMARY.exec(line)?.slice(1).map(Number);
    if (binary && counts && isSummaryOf(binary, counts)) {
      recordWhole(binary, counts, recorder);
      binary = undefined;
      return;
    }
    if (binary?.outputs) return readDetail(binary, binary.outputs, line);
    if (counts) throw new InvalidReport("has a `test result` line that does not match the tests that ran");
    target = targetIn(line, recorder.tree) ?? target;
    const planned = RUNNING.exec(line)?.[1];
    if (planned !== undefined) {
      if (binary) recordCrash(binary, recorder);
      binary = { target, planned: Number(planned), tests: [] };
      isReport = true;
    } else if (binary) readResult(binary, line);
    else if (line.startsWith("error: could not compile ")) {
      const detail = compilerError.split("\n\n", 1)[0] || line;
      recorder.add({ suite: "", name: BUILD_FAILED, status: "failed", detail, standIn: "setup" });
      compilerError = "";
      isReport = true;
    } else if (
      compilerError ? compilerError.length < LINE_CHARS : /^error(?:\[E\d+\])?: (?!\w*test failed)/.test(line)
    ) {
      compilerError += `${line}\n`;
    }
  });
  if (binary?.outputs) throw new InvalidReport("is cut off: it has no `test result` line");
  if (binary) recordCrash(binary, recorder);
  if (!isReport) throw new InvalidReport("holds no output of `cargo test`");
}

/** A test can print a line like a summary. The real one counts all the tests, and follows the list of its failures. */
function isSummaryOf({ planned, tests, outputs, list }: Binary, counts: number[]): boolean {
  if (counts.reduce((sum, count) => sum + count) !== planned) return false;
  if (list?.heading === "failures:") return counts[1] === list.names.length && list.names.length > 0;
  return (!outputs || list !== undefined) && counts[1] === tests.filter(({ said }) => said === "FAILED").length;
}

function readResult(binary: Binary, line: string): void {
  const [, name, said = ""] = TEST.exec(line) ?? [];
  const last = binary.tests.at(-1);
  binary.death ??= DEATH.exec(line)?.[0];
  if (name !== undefined) binary.tests.push({ name: name.replace(MODE, ""), said });
  else if (LIST.test(line)) {
    binary.outputs = new Map(binary.tests.map((test) => [test.name, ""]));
    binary.list = { heading: line, names: [] };
  } else if (last && !hasResult(last.said) && /(?:ok|FAILED|^ignored.*)$/.test(line)) {
    last.said = line.startsWith("ignored") ? line : line.endsWith("ok") ? "ok" : "FAILED";
  }
}

const hasResult = (said: string): boolean => /^(?:ok|FAILED|ignored|bench:)/.test(said);

function readDetail(binary: Binary, outputs: Map<string, string>, line: string): void {
  const heading = /^---- (.+) std(?:out|err) ----$/.exec(line)?.[1];
  if (LIST.test(line)) binary.list = { heading: line, names: [] };
  else if (binary.list && line.startsWith("    ")) binary.list.names.push(line.trim());
  else if (line !== "") binary.list = undefined;

  if (heading !== undefined && outputs.has(heading)) binary.printing = heading;
  else if (binary.printing !== undefined && !binary.list) {
    const output = outputs.get(binary.printing) ?? "";
    // What the test printed before its panic is in the log.
    const isPanic = /^thread .* panicked at /.test(line) && !output.startsWith("thread ");
    if (isPanic || output.length < OUTPUT_CHARS) outputs.set(binary.printing, `${isPanic ? "" : output}${line}\n`);
  }
}

/** The closing list of failures outranks the word after a test's name, which the test itself may have printed. */
function recordWhole(binary: Binary, [, failed, ignored]: number[], recorder: Recorder): void {
  const { tests, planned, list } = binary;
  const listed = list?.heading === "failures:" ? new Set(list.names) : undefined;
  const statuses = tests.map(({ name, said }): Status => {
    if (listed ? listed.has(name) : said === "FAILED") return "failed";
    return /^ignored(?:,|$)/.test(said) ? "skipped" : "passed";
  });
  const count = (status: Status): number => statuses.filter((other) => other === status).length;
  if (tests.length !== planned || count("failed") !== failed || count("skipped") !== ignored) {
    throw new InvalidReport(
      "names tests that do not match its counts; run `cargo test` without --quiet or --nocapture",
    );
  }
  for (const [index, { name }] of tests.entries()) {
    recorder.add(observed(binary, name, statuses[index] ?? "failed", recorder));
  }
}

function recordCrash(binary: Binary, recorder: Recorder): void {
  const { tests, planned, target, death } = binary;
  const finished = tests.filter(({ said }) => hasResult(said)).length;
  const message = `The test binary stopped after ${finished} of its ${planned} tests${death ? ` (${death})` : ""}.`;
  for (const { name, said } of tests) {
    const status = said.startsWith("ok") ? "passed" : said.startsWith("ignored") ? "skipped" : "failed";
    recorder.add({ ...observed(binary, name, status, recorder), message });
  }
  const suite = recorder.nest("", target.suite);
  recorder.add({ suite, name: CRASHED, status: "failed", message, file: target.file, standIn: "setup" });
}

function observed({ outputs, target }: Binary, name: string, status: Status, recorder: Recorder): Observation {
  const output = outputs?.get(name) ?? "";
  // The panic's first line holds a thread's number, which differs in every run.
  const detail = output.replace(/^thread .*? panicked at (?:\S+:\n)?/, "");
  const suite = recorder.nest("", target.suite);
  const [, file, line] = DOC_TEST.exec(name) ?? [];
  if (file === undefined) {
    return { suite, name, status, file: fileOfTest(target, name, recorder.tree), detail, stack: output };
  }
  // A doc test's line shifts with any edit above it, and its panic names a line of generated code.
  const stable = name.replace(/(?: -)? \(line \d+\)$/, "");
  return { suite, name: stable, status, file, line: Number(line), detail: detail.split("stack backtrace:")[0] };
}
