import { type Matcher, matcherOf } from "@veto/globs";
import { fileName, tidied } from "./edit.ts";

const MARKS = ["linguist-generated", "linguist-vendored"] as const;
export type Mark = (typeof MARKS)[number];

interface Rule {
  matches: Matcher;
  mark: Mark;
  isSet: boolean;
}

/**
 * Tells which files a tree's `.gitattributes` mark as generated or vendored. As in git, a later line overrules an
 * earlier one, and a deeper file one further up.
 */
export function readMarks(files: { path: string; text: string }[]): (path: string) => Mark | undefined {
  const depth = ({ path }: { path: string }): number => path.split("/").length;
  const rules = files.toSorted((a, b) => depth(a) - depth(b)).flatMap(({ path, text }) => rulesIn(path, text));
  return (path) => MARKS.find((mark) => rules.findLast((rule) => rule.mark === mark && rule.matches(path))?.isSet);
}

function rulesIn(path: string, text: string): Rule[] {
  const folder = path.slice(0, -fileName(path).length);
  return tidied(text)
    .split("\n")
    .flatMap((line) => {
      const [, quoted, bare, attributes = ""] = /^\s*(?:"([^"]+)"|([^\s#!"]\S*))\s(.*)/.exec(line) ?? [];
      const pattern = quoted ?? bare;
      // Git matches no file by a folder's pattern.
      if (pattern === undefined || pattern.endsWith("/") || !attributes.includes("linguist-")) return [];
      const matches = matcherFor(folder, pattern);
      return attributes.split(/\s+/).flatMap((attribute) => {
        const [, sign, name, value = "true"] = /^([-!]?)([^=]*)(?:=(.*))?$/.exec(attribute) ?? [];
        const mark = MARKS.find((known) => known === name);
        return mark ? [{ matches, mark, isSet: !sign && value !== "false" }] : [];
      });
    });
}

/** Veto's globs also have braces and groups, and take a folder's name for all that it holds. Git's do neither. */
function matcherFor(folder: string, pattern: string): Matcher {
  const anchored = pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`;
  const covers = matcherOf([anchored.replace(/[{}()]/g, "\\$&")]);
  const namesContents = /\*\*$/.test(pattern);
  const hasName = matcherOf([fileName(pattern).replace(/[{}()]/g, "\\$&")]);
  return (path) =>
    path.startsWith(folder) && covers(path.slice(folder.length)) && (namesContents || hasName(fileName(path)));
}
