import { type Attributes, walkXml } from "../xml.ts";
import type { Observation, Recorder } from "./results.ts";

const FAILURES = new Set(["failure", "error"]);
const NOT_RUN = /^(notrun|disabled|skipped)$/i;

/** Reads JUnit XML from its elements alone: the counts in its attributes are never believed. */
export async function readJunit(xml: string, recorder: Recorder): Promise<void> {
  const suites: string[] = [];
  let test: Observation | undefined;
  let isTodo = false;
  let wantsMessage = false;
  await walkXml(xml, {
    roots: ["testsuites", "testsuite"],
    open(name, attributes) {
      const suite = suites.at(-1) ?? "";
      if (name === "testsuite") {
        suites.push(recorder.nest(suite, attributes.name ?? ""));
      } else if (name === "testcase") {
        if (test) recorder.add(test);
        test = startTest(suite, attributes, recorder);
        isTodo = false;
      } else if (name === "skipped" && test) {
        // node:test writes a failure inside a todo, which is no failure.
        isTodo ||= attributes.type === "todo";
        if (isTodo || test.status === "passed") test.status = "skipped";
      } else if (FAILURES.has(name) && !test) {
        recorder.add({
          suite,
          name: "(outside any test)",
          status: "failed",
          message: attributes.message,
          standIn: "teardown",
        });
      } else if (FAILURES.has(name) && test && !isTodo) {
        test.status = "failed";
        test.message ||= attributes.message;
        if (attributes.message === "collection failure") test.standIn = "setup";
        wantsMessage = !test.message;
      }
    },
    text(text) {
      if (wantsMessage && test) test.message ||= text.trim().split(/\n\s+at /, 1)[0];
    },
    close(name) {
      wantsMessage = false;
      if (name === "testsuite") suites.pop();
      if (name !== "testcase" || !test) return;
      recorder.add(test);
      test = undefined;
    },
  });
}

function startTest(
  suite: string,
  { name = "", classname = "", status = "" }: Attributes,
  recorder: Recorder,
): Observation {
  // node:test gives every test the class "test", and jest-junit repeats the name.
  const saysNothing = classname === "test" || classname === name;
  return {
    suite: saysNothing ? suite : recorder.nest(suite, classname),
    name,
    status: NOT_RUN.test(status) ? "skipped" : "passed",
  };
}

/** The XML within standard output, without what a package manager prints around it. */
export function junitWithin(output: string): string {
  const xml = output.slice(Math.max(0, output.search(/<\?xml|<testsuite/)));
  const lastTag = Math.max(xml.lastIndexOf("<test"), xml.lastIndexOf("</testsuite"));
  return xml.startsWith("</", lastTag) ? xml.slice(0, xml.indexOf(">", lastTag) + 1) : xml;
}
