import picomatch from "picomatch";

export type Matcher = (path: string) => boolean;

/** The flag lets a wildcard cross a newline, which a file's name may hold. */
const OPTIONS = { dot: true, flags: "s" };
const EXTGLOB = /[?*+@!]\(/;

const compiled = new WeakMap<readonly string[], Matcher>();

/** Matches a path that one of the globs covers and none that starts with `!` does. Each list is compiled once. */
export function matcherOf(globs: readonly string[]): Matcher {
  let matcher = compiled.get(globs);
  if (!matcher) {
    matcher = compile(globs);
    compiled.set(globs, matcher);
  }
  return matcher;
}

function compile(globs: readonly string[]): Matcher {
  const isException = (glob: string): boolean => /^!(?!\()./.test(glob);
  const rules = globs.filter((glob) => !isException(glob));
  const exceptions = globs.filter(isException).map((glob) => glob.slice(1));
  const covered = anyOf(rules.length === 0 && exceptions.length > 0 ? ["**"] : rules);
  const excepted = anyOf(exceptions);
  return (path) => covered(path) && !excepted(path);
}

function anyOf(globs: string[]): Matcher {
  if (globs.length === 0) return () => false;
  if (globs.includes("**")) return () => true;
  const matches = picomatch(globs.map(withPlainParentheses).flatMap(withContents), OPTIONS);
  return (path) => matches(path);
}

/** `app/(admin)/**` names a folder, where picomatch would read a group. */
function withPlainParentheses(glob: string): string {
  return EXTGLOB.test(glob) ? glob : glob.replace(/(?<!\\)[()]/g, "\\$&");
}

/** `.github` and `.github/` mean the folder with all that it holds, or a rule would silently cover nothing. */
function withContents(glob: string): string[] {
  if (glob.endsWith("/")) return [`${glob}**`];
  return /[*?][^/]*$/.test(glob) ? [glob] : [glob, `${glob}/**`];
}
