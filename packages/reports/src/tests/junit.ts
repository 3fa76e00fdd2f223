import { type Attributes, walkXml } from "../xml.ts";
import { type Dialect, dialectOf, GOTESTSUM, NODE, stackWithin } from "./junit-dialects.ts";
import type { Observation, Recorder } from "./recorder.ts";
import { isScript, isTestScript, OUTSIDE } from "./stand-ins.ts";

const FAILURES = new Set(["failure", "error", "rerunFailure", "rerunError"]);
/** Surefire's failed attempts of a test that passed in the end. */
const RETRIED = new Set(["flakyFailure", "flakyError"]);
const NOT_RUN = /^(notrun|disabled|skipped)$/i;
const FAILED = /^(fail(ed|ure)?|error)$/i;

interface Suite {
  name: string;
  file?: string | undefined;
  dialect?: Dialect | undefined;
  /** The entries that wait for the dialect to settle them. */
  held: Observation[];
}

/** Reads JUnit XML from its elements alone: the counts in its attributes are never believed. */
export async function readJunit(xml: string, recorder: Recorder): Promise<void> {
  const outer: Suite[] = [];
  let suite: Suite = { name: "", held: [] };
  let test: Observation | undefined;
  let written: Attributes = {};
  let isTodo = false;
  let wantsDetail = false;

  const finishTest = (): void => {
    if (!test) return;
    test.detail &&= stackWithin(test.detail);
    (written.classname === "test" ? NODE : suite.dialect)?.complete?.(test, written, recorder);
    if (suite.dialect?.settle) suite.held.push(test);
    else recorder.add(test);
    test = undefined;
  };
  await walkXml(xml, {
    roots: ["testsuites", "testsuite", "testcase"],
    open(name, attributes) {
      if (name === "testsuite") {
        outer.push(suite);
        suite = startSuite(suite, attributes, recorder);
      } else if (name === "testcase") {
        finishTest();
        test = startTest(suite, attributes, recorder);
        written = attributes;
        isTodo = false;
      } else if (!test) {
        if (name === "property" && attributes.name === "go.version" && outer.length > 0) suite.dialect = GOTESTSUM;
        if (!FAILURES.has(name)) return;
        const { message } = attributes;
        recorder.add({ suite: suite.name, name: OUTSIDE, status: "failed", message, standIn: "teardown" });
      } else if (name === "skipped") {
        // node:test writes a failure inside a todo, which is no failure.
        isTodo ||= attributes.type === "todo";
        if (isTodo || test.status === "passed") test.status = "skipped";
      } else if (FAILURES.has(name) && !isTodo) {
        test.status = "failed";
        test.message ||= attributes.message;
        if (attributes.message === "collection failure") test.standIn = "setup";
        wantsDetail = !test.detail;
      } else if (RETRIED.has(name)) test.flaky = true;
    },
    text(text) {
      if (wantsDetail && test) test.detail = (test.detail ?? "") + text;
    },
    close(name) {
      wantsDetail = false;
      if (name === "testcase") finishTest();
      if (name !== "testsuite") return;
      for (const settled of suite.dialect?.settle?.(suite.held, recorder) ?? []) recorder.add(settled);
      suite = outer.pop() ?? suite;
    },
  });
}

function startSuite(outer: Suite, attributes: Attributes, recorder: Recorder): Suite {
  const { name = "", file, filepath } = attributes;
  return {
    name: recorder.nest(outer.name, name),
    file: file ?? filepath ?? outer.file ?? (isTestScript(name) ? name : undefined),
    dialect: dialectOf(name, attributes),
    held: [],
  };
}

function startTest(suite: Suite, attributes: Attributes, recorder: Recorder): Observation {
  const { name = "", classname = "", status = "", file, line } = attributes;
  // node:test gives every test the class "test", and jest-junit repeats the name.
  const saysNothing = classname === "test" || classname === name;
  // vitest's class is the file, and so is jest-junit's name for a file that cannot load.
  const named = classname === "Test suite failed to run" ? name : classname;
  return {
    suite: saysNothing ? suite.name : recorder.nest(suite.name, classname),
    name,
    status: NOT_RUN.test(status) ? "skipped" : FAILED.test(status) ? "failed" : "passed",
    file: file ?? suite.file ?? (isScript(named) ? named : undefined),
    line: Number(line) || undefined,
  };
}

/** The XML within standard output, without what a package manager prints around it, or between its workspaces. */
export function junitWithin(output: string): string {
  return output
    .split(/(?<=<\/testsuites?>)(?=[^<]*<\?xml)/)
    .map(documentWithin)
    .join("");
}

function documentWithin(output: string): string {
  const start = output.search(/<\?xml|<testsuite/);
  const xml = output.slice(start === -1 ? Math.max(0, output.indexOf("<testcase")) : start);
  const lastTag = Math.max(0, xml.lastIndexOf("<test"), xml.lastIndexOf("</test"));
  const closing = /^(?:<\/test\w+\s*>|<test\w+(?:\s+[\w:.-]+="[^"]*"){0,50}\s*\/>)/.exec(xml.slice(lastTag));
  return closing ? xml.slice(0, lastTag + closing[0].length) : xml;
}
