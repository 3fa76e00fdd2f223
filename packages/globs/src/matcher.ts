import { RE2JS } from "re2js";
import { tidied, toExpression } from "./translate.ts";

export type Matcher = (path: string) => boolean;

const SPECIAL = /[*?[\]{}()!+@\\]/;
const compiled = new WeakMap<readonly string[], Matcher>();

/** Matches a path that one of the globs covers and none that starts with `!` does. Each list is compiled once. */
export function matcherOf(globs: readonly string[]): Matcher {
  const matcher = compiled.get(globs) ?? compile(globs);
  compiled.set(globs, matcher);
  return matcher;
}

/** The folder that holds all that a glob can match, so that a search need not start at the root. */
export function fixedFolderOf(glob: string): string {
  const [start = ""] = tidied(glob).split(SPECIAL, 1);
  return start.slice(0, start.lastIndexOf("/") + 1);
}

function compile(globs: readonly string[]): Matcher {
  const isException = (glob: string): boolean => /^!(?!\()./.test(glob);
  const rules = globs.filter((glob) => !isException(glob));
  const exceptions = globs.filter(isException).map((glob) => glob.slice(1));
  const covering = (rules.length === 0 && exceptions.length > 0 ? ["**"] : rules).map(matcherOfOne);
  const excepting = exceptions.map(matcherOfOne);
  return (path) => covering.some((matches) => matches(path)) && !excepting.some((matches) => matches(path));
}

function matcherOfOne(written: string): Matcher {
  const glob = tidied(written).replace(/\/$/, "/**");
  if (glob === "**" || glob === "" || glob === ".") return () => true;
  // `.github` means the folder with all that it holds, or a rule would silently cover nothing.
  if (!SPECIAL.test(glob)) return (path) => path === glob || path.startsWith(`${glob}/`);
  const contents = /[*?][^/]*$/.test(glob) ? "" : "(?:/.*)?";
  const expressionOf = (negation: number): RE2JS =>
    RE2JS.compile(toExpression(glob, negation) + contents, RE2JS.DOTALL);
  const covers = expressionOf(-1);
  const negated = (glob.match(/(?<!\\)!\(/g) ?? []).slice(0, 16).map((_, negation) => expressionOf(negation));
  const folder = fixedFolderOf(glob);
  return (path) =>
    `${path}/`.startsWith(folder) && covers.matches(path) && !negated.some((expression) => expression.matches(path));
}
