import { posix } from "node:path";
import type { Attributes } from "../xml.ts";
import { isFraming, messageOf, placeInPackage } from "./go-failures.ts";
import { withoutGoReruns } from "./go-reruns.ts";
import type { Observation, Recorder } from "./recorder.ts";
import { identityOf, NESTED } from "./results.ts";
import { isScript, isTestScript } from "./stand-ins.ts";

/** What one runner's JUnit means beyond the format. */
export interface Dialect {
  /** Completes a test that has been read whole. */
  complete?(test: Observation, attributes: Attributes, recorder: Recorder): void;
  /** Turns all the entries of a suite into its tests. */
  settle?(entries: Observation[], recorder: Recorder): Observation[];
}

/** Its stack starts with a wrapper around the test's error, and it escapes a quote twice. */
export const NODE: Dialect = {
  complete(test) {
    test.name = unquoted(test.name);
    if (isTestScript(test.name) && test.suite === "") test.file = test.name;
    if (test.status !== "failed") return;
    if (isScript(test.name) && test.detail?.includes("exitCode:")) test.standIn = "setup";
    test.message &&= unquoted(test.message);
    if (!test.detail?.includes("ERR_TEST_FAILURE")) return;
    test.stack = test.detail;
    test.detail = /^ {2}cause: (?!['"`])(.*(?:\n {2}.*)*)/m.exec(test.detail)?.[1]?.replaceAll("\n  ", "\n");
  },
};

const unquoted = (text: string): string => text.replaceAll("&quot;", '"');

/** Its names are unique, so two entries are one test: a rerun leaves an empty entry, and a failed teardown its own. */
const PYTEST: Dialect = {
  complete(test, { classname, line }) {
    const module = (classname || test.name).replace(/(\.[A-Z]\w*)+$/, "");
    if (/^[\w.-]+$/.test(module)) test.file ??= `${module.replaceAll(".", "/")}.py`;
    // It counts lines from 0.
    if (line) test.line = Number(line) + 1;
    if (classname === "pytest" && test.name === "internal") Object.assign(test, { standIn: "setup", file: undefined });
  },
  settle(entries) {
    const tests: Observation[] = [];
    const indexes = new Map<string, number>();
    for (const entry of entries) {
      const index = indexes.get(identityOf(entry)) ?? tests.length;
      const earlier = tests[index];
      if (earlier?.status === "passed") tests[index] = { ...entry, flaky: true };
      else if (!earlier || !isTeardown(entry)) indexes.set(identityOf(entry), tests.push(entry) - 1);
      else if (earlier.status === "skipped") tests[index] = entry;
    }
    return tests;
  },
};

const isTeardown = ({ message }: Observation): boolean => message?.startsWith("failed on teardown") === true;

/** A failed hook of a `describe` is an entry with the name of the `describe`, after its tests. */
const VITEST: Dialect = {
  settle(entries) {
    const ran = new Map<string, boolean>();
    for (const entry of entries) {
      const { name, status } = entry;
      if (status === "failed" && ran.has(name)) entry.standIn = ran.get(name) ? "teardown" : "setup";
      for (let end = name.indexOf(NESTED); end !== -1 && end < 1000; end = name.indexOf(NESTED, end + 1)) {
        ran.set(name.slice(0, end), ran.get(name.slice(0, end)) || status !== "skipped");
      }
    }
    return entries;
  },
};

/** Its failures all have the message "Failed", and a test's whole output as their text. */
export const GOTESTSUM: Dialect = {
  complete(test) {
    if (!test.detail) return;
    const lines = test.detail.split("\n").filter((line) => !isFraming(line));
    test.detail = lines.join("\n");
    test.message = messageOf(test.detail);
  },
  settle(entries, recorder) {
    const tests = withoutGoReruns(entries);
    placeInPackage(tests, tests[0]?.suite ?? "", "", recorder);
    return tests;
  },
};

/** Surefire and Gradle report the failure of a whole class with no name, or with the class's. */
const JVM: Dialect = {
  complete(test, { classname = "" }, { tree }) {
    if (test.name === "" || test.name === classname) test.standIn = "setup";
    const path = classname.replace(/\$.*/, "").replaceAll(".", "/");
    test.file ??= ["java", "kt", "scala", "groovy"]
      .map((extension) => `${path}.${extension}`)
      .find((file) => tree?.endingIn(file) ?? test.detail?.includes(`(${posix.basename(file)}:`));
  },
};

export function dialectOf(suiteName: string, attributes: Attributes): Dialect | undefined {
  if (suiteName === "pytest") return PYTEST;
  if (isScript(suiteName)) return VITEST;
  const bySurefire = attributes["xsi:noNamespaceSchemaLocation"]?.includes("surefire");
  return bySurefire || /^(?:([a-z]\w*\.)+[A-Z][\w$]*|[A-Z]\w*Tests?)$/.test(suiteName) ? JVM : undefined;
}

/** jest-junit writes the error of a file's hook as JSON. */
export function stackWithin(detail: string): string {
  if (!detail.startsWith('{"message":')) return detail;
  try {
    const { stack } = JSON.parse(detail);
    return typeof stack === "string" ? stack : detail;
  } catch {
    return detail;
  }
}
