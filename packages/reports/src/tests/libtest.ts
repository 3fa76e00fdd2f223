import { InvalidReport } from "../limits.ts";
import { eachLine } from "../lines.ts";
import type { Observation, Recorder } from "./recorder.ts";
import { CRASHED } from "./stand-ins.ts";

/** What a test prints past the capture can stand before, inside or after any of these. */
const RUNNING = /(?:^|\W)running (\d+) tests?$/;
const TEST = /test (\S+(?: - .*?)?) \.\.\.(?: |$)(.*)/;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured/;
const MODE = / - (?:should panic|compile fail|compile)$/;
const DOC_TEST = /^(\S+) - .*?\(line (\d+)\)$/;
const LINE_CHARS = 2000;
const OUTPUT_CHARS = 64_000;

/** The output of one test binary. */
interface Binary {
  planned: number;
  /** Known only if cargo's own messages are in the output. */
  file: string | undefined;
  tests: { name: string; said: string }[];
  /** After the results come the failed tests' output, and then their names. */
  section: "results" | "details";
  outputs: Map<string, string>;
  printing: string | undefined;
  listed: string[];
}

/** Reads what `cargo test` prints on stable Rust. */
export async function readLibtest(output: string, recorder: Recorder): Promise<void> {
  let binary: Binary | undefined;
  let file: string | undefined;
  let binaries = 0;
  await eachLine(output, (whole) => {
    const line = whole.slice(0, LINE_CHARS);
    const summary = SUMMARY.exec(line)?.slice(1).map(Number);
    const isOwnSummary = summary && summary.reduce((sum, count) => sum + count) === binary?.planned;
    if (binary && summary && isOwnSummary) {
      recordWhole(binary, summary, recorder);
      binary = undefined;
      return;
    }
    if (binary?.section === "details") return readDetail(binary, line);
    if (summary) throw new InvalidReport("has a `test result` line that does not match the tests that ran");
    if (/^\s+(?:Running|Doc-tests) /.test(line)) file = /Running (tests\/\S+\.rs) /.exec(line)?.[1];
    const planned = RUNNING.exec(line)?.[1];
    if (planned === undefined) return binary && readResult(binary, line);
    if (binary) recordCrash(binary, recorder);
    binaries++;
    binary = {
      planned: Number(planned),
      file,
      tests: [],
      section: "results",
      outputs: new Map(),
      printing: undefined,
      listed: [],
    };
  });
  if (binary?.section === "details") throw new InvalidReport("is cut off: it has no `test result` line");
  if (binary) recordCrash(binary, recorder);
  if (binaries === 0) throw new InvalidReport("holds no output of `cargo test`");
}

function readResult(binary: Binary, line: string): void {
  const [, name, said = ""] = TEST.exec(line) ?? [];
  const last = binary.tests.at(-1);
  if (name !== undefined) binary.tests.push({ name: name.replace(MODE, ""), said });
  else if (/^(?:failures|successes):$/.test(line)) binary.section = "details";
  else if (last && !hasResult(last.said) && /(?:ok|FAILED|^ignored.*)$/.test(line)) {
    last.said = line.startsWith("ignored") ? line : line.replace(/^.*(ok|FAILED)$/, "$1");
  }
}

const hasResult = (said: string): boolean => /^(?:ok|FAILED|ignored|bench:)/.test(said);

function readDetail(binary: Binary, line: string): void {
  const heading = /^---- (.+) std(?:out|err) ----$/.exec(line)?.[1];
  if (heading !== undefined || /^(?:failures|successes):$/.test(line)) {
    binary.printing = heading;
    binary.listed = [];
  } else if (binary.printing === undefined) {
    if (line.startsWith("    ")) binary.listed.push(line.trim());
  } else {
    const output = binary.outputs.get(binary.printing) ?? "";
    // What the test printed before its panic is in the log.
    const isPanic = /^thread .* panicked at /.test(line) && !output.startsWith("thread ");
    if (isPanic || output.length < OUTPUT_CHARS)
      binary.outputs.set(binary.printing, `${isPanic ? "" : output}${line}\n`);
  }
}

/** The closing list of failures outranks the word after a test's name, which the test itself may have printed. */
function recordWhole(binary: Binary, [, failed = 0, ignored]: number[], recorder: Recorder): void {
  const listed = new Set(failed > 0 ? binary.listed : []);
  const tests = binary.tests.map(({ name, said }) => {
    const hasFailed = listed.size > 0 ? listed.has(name) : failed > 0 && said.startsWith("FAILED");
    return observed(binary, name, hasFailed ? "failed" : /^ignored(?:,|$)/.test(said) ? "skipped" : "passed");
  });
  const count = (status: string): number => tests.filter((test) => test.status === status).length;
  if (tests.length !== binary.planned || count("failed") !== failed || count("skipped") !== ignored) {
    throw new InvalidReport(
      `names ${tests.length} tests, which do not match its count of ${binary.planned}; run \`cargo test\` without --quiet or --nocapture`,
    );
  }
  for (const test of tests) recorder.add(test);
}

function recordCrash(binary: Binary, recorder: Recorder): void {
  const { tests, planned, file } = binary;
  const message = `The test binary stopped after ${tests.filter(({ said }) => hasResult(said)).length} of its ${planned} tests.`;
  for (const { name, said } of tests) {
    const status = said.startsWith("ok") ? "passed" : said.startsWith("ignored") ? "skipped" : "failed";
    recorder.add({ ...observed(binary, name, status), message });
  }
  recorder.add({ suite: "", name: CRASHED, status: "failed", message, file, standIn: "setup" });
}

function observed({ outputs, file }: Binary, name: string, status: Observation["status"]): Observation {
  const output = outputs.get(name) ?? "";
  // The panic's first line holds a thread's number, which differs in every run.
  const detail = output.replace(/^thread .*? panicked at (?:\S+:\n)?/, "");
  const [, docFile, line] = DOC_TEST.exec(name) ?? [];
  if (docFile === undefined) return { suite: "", name, status, file, detail, stack: output };
  // A doc test's line shifts with any edit above it, and its panic names a line of generated code.
  const stable = name.replace(/(?: -)? \(line \d+\)$/, "");
  return {
    suite: "",
    name: stable,
    status,
    file: docFile,
    line: Number(line),
    detail: detail.split("stack backtrace:")[0],
  };
}
