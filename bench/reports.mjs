// Reads and compares two reports in a process of its own, for each format and size.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const REVIEW = fileURLToPath(new URL("../packages/review/src", import.meta.url));
const PER_SUITE = 50;

/** What a review does with two reports: read both, compare them, and write the summary and the blob. */
const PROGRAM = `
import { compare } from "./compare/compare.ts";
import { summarize } from "./compare/summary.ts";
import { readingOf, readReports } from "../../workspace/src/report-files.ts";
import { readResults } from "@veto/reports";

const [format, ...files] = process.argv.slice(2);
const read = (file) => {
  const sandbox = { root: "/tree", find: async () => [file], locate: async () => file };
  return readingOf(() => readResults({ format, path: file }, readReports(sandbox, file), "/tree"));
};
const started = process.cpuUsage();
const [base, head] = [await read(files[0]), await read(files[1])];
const found = head.value && summarize(head.value, await compare(base.value, head.value, { changes: [] })).tests;
const { user, system } = process.cpuUsage(started);
console.log(JSON.stringify({
  ms: (user + system) / 1000,
  mb: process.resourceUsage().maxRSS / 1024,
  total: found?.total,
  failing: found?.newly_failing.count,
  problem: head.problem,
}));
`;

const range = (count) => Array.from({ length: count }, (_, index) => index);
const title = (suite, index) => `handles input number ${index} of the family ${suite} as specified`;

/** JUnit and TAP are as node:test writes them. With `broken`, one test in each suite fails. */
const WRITERS = {
  junit: (suites, broken) => {
    const test = (suite, index) =>
      `<testcase name="${title(suite, index)}" time="0.001" classname="test/family-${suite}.test.js"` +
      (broken && index === 0 ? '><failure message="1 == 2">Error: 1 == 2</failure></testcase>\n' : "/>\n");
    const tests = (suite) => range(PER_SUITE).map((index) => test(suite, index));
    const all = range(suites).map((suite) => `<testsuite name="family ${suite}">${tests(suite).join("")}</testsuite>`);
    return `<testsuites>${all.join("\n")}</testsuites>`;
  },
  tap: (suites, broken) => {
    const test = (suite, index) =>
      `    # Subtest: ${title(suite, index)}\n    ${broken && index === 0 ? "not " : ""}ok ${index + 1} - ` +
      `${title(suite, index)}\n      ---\n      duration_ms: 0.123456\n      ...\n`;
    const tests = (suite) => range(PER_SUITE).map((index) => test(suite, index));
    const all = range(suites).map(
      (suite) =>
        `# Subtest: family ${suite}\n${tests(suite).join("")}    1..${PER_SUITE}\n` +
        `${broken ? "not " : ""}ok ${suite + 1} - family ${suite}\n`,
    );
    return `TAP version 13\n${all.join("")}1..${suites}\n`;
  },
  go: (suites, broken) => {
    const event = (suite, Action, Test, Output) =>
      `${JSON.stringify({ Action, Package: `example.test/family${suite}`, Test, Output })}\n`;
    const test = (suite, index) => {
      const name = `TestInputs/${title(suite, index).replaceAll(" ", "_")}`;
      const ending = event(suite, broken && index === 0 ? "fail" : "pass", name);
      return event(suite, "run", name) + event(suite, "output", name, `=== RUN   ${name}\n`) + ending;
    };
    const tests = (suite) => range(PER_SUITE).map((index) => test(suite, index));
    return range(suites)
      .map((suite) => tests(suite).join("") + event(suite, broken ? "fail" : "pass"))
      .join("");
  },
  libtest: (suites, broken) => {
    const name = (suite, index) => `family${suite}::${title(suite, index).replaceAll(" ", "_")}`;
    const test = (suite, index) => `test ${name(suite, index)} ... ${broken && index === 0 ? "FAILED" : "ok"}\n`;
    const all = range(suites).flatMap((suite) => range(PER_SUITE).map((index) => test(suite, index)));
    const failed = broken ? range(suites).map((suite) => `    ${name(suite, 0)}\n`) : [];
    const counts = `${all.length - failed.length} passed; ${failed.length} failed; 0 ignored; 0 measured`;
    return `running ${all.length} tests\n${all.join("")}${broken ? `\nfailures:\n${failed.join("")}` : ""}\ntest result: done. ${counts}\n`;
  },
  jest: (suites, broken) => {
    const test = (suite, index) => ({
      ancestorTitles: [`family ${suite}`],
      title: title(suite, index),
      fullName: `family ${suite} ${title(suite, index)}`,
      status: broken && index === 0 ? "failed" : "passed",
      failureMessages: broken && index === 0 ? ["Error: 1 == 2"] : [],
    });
    const testResults = range(suites).map((suite) => ({
      name: `/tree/test/family-${suite}.test.js`,
      assertionResults: range(PER_SUITE).map((index) => test(suite, index)),
    }));
    return JSON.stringify({ testResults });
  },
};
const NAMES = { junit: "JUnit", tap: "TAP", go: "Go", libtest: "libtest", jest: "jest" };

export default async function measure() {
  const folder = mkdtempSync(join(tmpdir(), "veto-bench-"));
  try {
    const program = join(folder, "compare.mjs");
    await build({
      stdin: { contents: PROGRAM, resolveDir: REVIEW },
      outfile: program,
      bundle: true,
      format: "esm",
      platform: "node",
      banner: { js: 'import { createRequire as make } from "node:module"; const require = make(import.meta.url);' },
    });
    const run = (format, ...texts) => {
      const files = texts.map((_, index) => join(folder, `report-${index}`));
      for (const [index, file] of files.entries()) writeFileSync(file, texts[index]);
      return JSON.parse(execFileSync(process.execPath, [program, format, ...files]));
    };
    return [...Object.keys(WRITERS).map((format) => scaling(format, run)), refusal(run)];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function scaling(format, run) {
  const [small, large] = [10_000, 100_000].map((tests) => {
    const suites = tests / PER_SUITE;
    const result = run(format, WRITERS[format](suites, false), WRITERS[format](suites, true));
    if (result.total !== tests || result.failing !== suites) throw new Error(`misread: ${JSON.stringify(result)}`);
    return result;
  });
  const ratio = large.ms / small.ms;
  return {
    work: `Comparing two ${NAMES[format]} reports of 100,000 tests`,
    baseline: `10,000 tests: ${small.ms.toFixed(0)} ms of CPU`,
    measured: `${ratio.toFixed(1)} times as long, in ${large.mb.toFixed(0)} MB`,
    reach: "at most 12 times as long, in under 300 MB",
    holds: ratio <= 12 && large.mb < 300,
  };
}

function refusal(run) {
  const oversized = Buffer.alloc(65 * 1024 * 1024, "<testsuite/>");
  const small = run("junit", WRITERS.junit(20, false), WRITERS.junit(20, false));
  const refused = run("junit", oversized, oversized);
  return {
    work: "Refusing a report of 65 MB",
    baseline: `comparing 1,000 tests: ${small.ms.toFixed(0)} ms of CPU`,
    measured: `${(refused.ms / small.ms).toFixed(2)} times as long`,
    reach: "no longer",
    holds: /larger than/.test(refused.problem) && refused.ms <= small.ms,
  };
}
