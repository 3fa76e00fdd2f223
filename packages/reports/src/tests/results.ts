import type { StandIn } from "./stand-ins.ts";

export type Status = "passed" | "failed" | "skipped";

export interface TestName {
  /** The enclosing suites and the class, outermost first. */
  suite: string;
  name: string;
}

/** All the tests that share one identity, counted by status. */
export interface TestResult extends TestName, Record<Status, number> {
  message: string | undefined;
  standIn: StandIn | undefined;
  flaky: boolean;
  /** The test's file, relative to the tree's root where that can be known. */
  file?: string;
  /** The line of `file` at which it failed. */
  line?: number;
  /** The failure's message and diff, on their own lines. */
  excerpt?: string;
}

/** By `identityOf`. */
export type Results = Map<string, TestResult>;

export const NESTED = " > ";

export const identityOf = ({ suite, name }: TestName): string => `${suite}\0${name}`;
export const fullName = ({ suite, name }: TestName): string => (suite === "" ? name : suite + NESTED + name);
export const timesRun = (test: TestResult | undefined): number => (test ? test.passed + test.failed : 0);

export function countOf(results: Results, status: Status): number {
  let count = 0;
  for (const test of results.values()) count += test[status];
  return count;
}
