import { only, type TreePaths } from "../tree-paths.ts";

const EXTENSIONS = ["js", "cjs", "mjs", "ts", "cts", "mts"];
const SEPARATOR = " › ";

/** Of several files, ava starts each title with the file's path, less what marks it as a test and what all share. */
export function avaFiles(tree: TreePaths | undefined): (title: string) => string | undefined {
  const known = new Map<string, string | undefined>();
  const fileAt = (path: string): string | undefined => {
    if (!known.has(path)) known.set(path, only(spellingsOf(path).flatMap((one) => tree?.allEndingIn(one) ?? [])));
    return known.get(path);
  };
  return (title) => {
    const exited = /^(\S+\.[cm]?[jt]s) exited /.exec(title)?.[1];
    return exited ?? (title.includes(SEPARATOR) ? fileAt(title.split(SEPARATOR).slice(0, -1).join("/")) : undefined);
  };
}

function spellingsOf(path: string): string[] {
  const stems = [`${path}.test`, `${path}.spec`, ...["test", "tests", "__tests__"].map((one) => `${one}/${path}`)];
  return stems.flatMap((stem) => EXTENSIONS.map((extension) => `${stem}.${extension}`));
}
