import { posix } from "node:path";
import { unquoted, wordsOf } from "../shell.ts";
import { ava } from "./runners/ava.ts";
import { jest, jestInApp } from "./runners/jest.ts";
import { mocha } from "./runners/mocha.ts";
import { nodeTest } from "./runners/node-test.ts";
import type { Runner } from "./runners/runner.ts";
import { tap } from "./runners/tap.ts";
import { tape } from "./runners/tape.ts";
import { vitest } from "./runners/vitest.ts";

export const RUNNERS = [vitest, jest, jestInApp, mocha, ava, tap, tape, nodeTest];

const WRAPPERS = /^(npx|bunx|pnpm|yarn|npm|env|cross-env|dotenv|nyc|c8|istanbul|node|tsx|ts-node|babel-node|xvfb-run)$/;
const FORMATTER = / *(?:2>&1 *)?\| *[\w./-]+(?: +[\w=-]+)*$/;
/** The flags whose value is a path, and so looks like a test file. */
const TAKES_PATH =
  /^(-[rcp]|--(require|import|(experimental-)?loader|config|file|ignore(-pattern)?|exclude|opts|package|root|rootDir|roots|dir|projects?|workspace|env-file|setup\w*|test(Match|Regex|PathIgnorePatterns)|before|after|node-arg|rcfile))$/;
const NAMES_FILES = /^--(spec|testPathPatterns?)$/;

/** A command that starts a runner, taken apart. */
export interface Invocation {
  runner: Runner;
  /** Up to the place where the runner's flags go. */
  start: string[];
  options: string[];
  /** The words that choose the test files. */
  targets: string[];
  /** False if something had to be dropped, so that the script itself cannot give the report. */
  isWhole: boolean;
}

export const programOf = (word = ""): string => posix.basename(unquoted(word)).replace(/\.[cm]?js$/, "");
export const isVariable = (word: string): boolean => /^\w+=/.test(word);

/** `ownRunner` is the library, if any, that makes `node FILE` a run of tests. */
export function invocationOf(
  command: string,
  isPath: (word: string) => boolean,
  ownRunner?: Runner,
): Invocation | undefined {
  const unpiped = command.replace(FORMATTER, "");
  const words = wordsOf(unpiped);
  if (words.some((word) => /^(\||\d?>|&|[({]$)/.test(word))) return undefined;
  const first = words.findIndex((word) => !isVariable(word));
  const isWrapped = WRAPPERS.test(programOf(words[first]));
  const placeOf = ({ program }: Runner): number =>
    words.findIndex(
      (word, index) =>
        (index === first || isWrapped) && program.test(programOf(word)) && !TAKES_PATH.test(words[index - 1] ?? ""),
    );

  for (const runner of RUNNERS) {
    const place = placeOf(runner);
    const { verb = "" } = runner;
    if (place < 0 || (runner.needsVerb && !words.includes(verb, place))) continue;
    const end = (runner.needsVerb ? words.indexOf(verb, place) : words[place + 1] === verb ? place + 1 : place) + 1;
    const parts = takeApart(runner, words.slice(0, end), words.slice(end), isPath);
    return { ...parts, isWhole: parts.isWhole && unpiped === command };
  }
  const node = placeOf(nodeTest);
  if (!ownRunner || node < 0 || !words.slice(node + 1).some((word) => /^[^-]*(test|spec)/.test(word))) return undefined;
  // Node takes one file, so there is no way to select, and whatever that file loads shares its process.
  const { selecting: _, ...runner } = { ...ownRunner, isolates: undefined };
  const parts = takeApart(runner, words.slice(0, node + 1), words.slice(node + 1), isPath);
  return { ...parts, isWhole: parts.isWhole && unpiped === command };
}

function takeApart(runner: Runner, start: string[], rest: string[], isPath: (word: string) => boolean): Invocation {
  const wanted = withoutUnwanted(runner, rest);
  const isTarget = (word: string, index: number): boolean => {
    const before = wanted[index - 1] ?? "";
    if (word.startsWith("-")) return NAMES_FILES.test(word.replace(/=.*/, ""));
    if (!/^-[^=]*$/.test(before) || NAMES_FILES.test(before)) return true;
    return !TAKES_PATH.test(before) && isPath(unquoted(word));
  };
  const kept = runner.flagsComeFirst ? withoutUnwanted(runner, start) : start;
  const setsOptions = runner.flagsComeFirst === true && start.some((word) => word.startsWith("NODE_OPTIONS="));
  return {
    runner,
    start: kept,
    options: wanted.filter((word, index) => !isTarget(word, index)),
    targets: wanted.filter(isTarget),
    isWhole: kept.length + wanted.length === start.length + rest.length && !setsOptions,
  };
}

function withoutUnwanted({ unwanted: { valued, bare } = {} }: Runner, words: string[]): string[] {
  return words.filter((word, index) => {
    const flag = word.replace(/=.*/, "");
    return !(valued?.test(flag) || bare?.test(flag) || valued?.test(words[index - 1] ?? ""));
  });
}
