import { stripVTControlCharacters } from "node:util";
import { clipped, sha256 } from "@veto/core";
import { InvalidReport, REPORT_LIMITS } from "../limits.ts";

export type Status = "passed" | "failed" | "skipped";

export interface TestName {
  /** The enclosing suites and the class, outermost first. */
  suite: string;
  name: string;
}

/**
 * Runners report some errors as a test that exists only while it fails. A `setup`, such as a file that cannot load,
 * kept other tests from running; a `teardown` did not.
 */
export type StandIn = "setup" | "teardown";

export interface Observation extends TestName {
  status: Status;
  message?: string | undefined;
  standIn?: StandIn | undefined;
}

/** All the tests that share one identity, counted by status. */
export interface TestResult extends TestName, Record<Status, number> {
  message: string | undefined;
  standIn: StandIn | undefined;
  flaky: boolean;
  /** The test's file, relative to the tree's root. */
  file?: string;
  /** The line of `file` at which it failed. */
  line?: number;
  /** The failure's message and diff, on their own lines. */
  excerpt?: string;
}

/** By `identityOf`. */
export type Results = Map<string, TestResult>;

export const NESTED = " > ";
const NAME_CHARS = 400;
const MESSAGE_CHARS = 300;

export const identityOf = ({ suite, name }: TestName): string => `${suite}\0${name}`;
export const fullName = ({ suite, name }: TestName): string => (suite === "" ? name : suite + NESTED + name);
export const timesRun = (test: TestResult | undefined): number => (test ? test.passed + test.failed : 0);

export function countOf(results: Results, status: Status): number {
  let count = 0;
  for (const test of results.values()) count += test[status];
  return count;
}

/** Gathers what the readers see, from any number of files, under names that are the same in every checkout. */
export class Recorder {
  readonly results: Results = new Map();
  readonly #root: string;
  #seen = 0;
  #last = { outer: "", inner: "", suite: "" };

  /** `root` is where the tests saw the tree. */
  constructor(root: string) {
    this.#root = `${root}/`;
  }

  /** The suite that lies inside `outer`. */
  nest(outer: string, inner: string): string {
    // Tests come class by class, and can share one text for it.
    if (outer !== this.#last.outer || inner !== this.#last.inner) {
      const name = this.#stable(inner);
      const suite = name === "" || name === outer ? outer : copyOf(bounded(fullName({ suite: outer, name })));
      this.#last = { outer, inner, suite };
    }
    return this.#last.suite;
  }

  add({ suite, name: written, status, message, standIn }: Observation): void {
    if (++this.#seen > REPORT_LIMITS.tests) throw new InvalidReport(`holds more than ${REPORT_LIMITS.tests} tests`);
    const identity = copyOf(identityOf({ suite, name: this.#stable(written) }));
    const name = identity.slice(suite.length + 1);
    let test = this.results.get(identity);
    if (!test) {
      test = { suite, name, passed: 0, failed: 0, skipped: 0, message: undefined, standIn: undefined, flaky: false };
      this.results.set(identity, test);
    }
    test[status]++;
    if (status !== "failed") return;
    test.standIn ??= standIn ?? standInNamed(suite, name);
    if (message) test.message ??= clipped(stripVTControlCharacters(this.#relative(message)), MESSAGE_CHARS);
  }

  #relative(text: string): string {
    return text.replaceAll(`file://${this.#root}`, "").replaceAll(this.#root, "");
  }

  #stable(name: string): string {
    return bounded(this.#relative(name).replace(/\s+/g, " ").trim());
  }
}

/** A slice would keep the whole report in memory. */
const copyOf = (text: string): string => Buffer.from(text).toString();

/** A long name ends in its hash, and so stays distinct. */
function bounded(name: string): string {
  return name.length > NAME_CHARS ? `${name.slice(0, NAME_CHARS - 13)}…${sha256(name).slice(-12)}` : name;
}

function standInNamed(suite: string, name: string): StandIn | undefined {
  const isFile = /^\S+\.[cm]?[jt]sx?$/.test(name) && (suite === "" || suite.includes(name));
  if (isFile || /"before (all|each)" hook/.test(name)) return "setup";
  return /"after (all|each)" hook|Test execution failure: could be/.test(name) ? "teardown" : undefined;
}
