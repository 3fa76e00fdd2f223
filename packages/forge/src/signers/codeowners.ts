import type { ForgeKind } from "@veto/core";
import { type CodeOwnersEntry, matchPattern, parse } from "codeowners-utils";

/** Where each forge looks, in its order. A repository that moved from GitHub to Gitea keeps its file where it was. */
export const CODEOWNERS_PATHS: Record<ForgeKind, string[]> = {
  gitea: ["CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".github/CODEOWNERS"],
  github: [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"],
  gitlab: ["CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"],
};

/** The accounts and teams that own a file, without the @. */
export type Owners = (path: string) => string[];

/** A heading of GitLab's, such as `^[Docs][2] @writers`. */
const SECTION = /^\s*\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)([^#]*)/;
const LOOKS_LIKE_A_REGEX = /^!|\.\*|\\\.|[()|^$]/;
/** Stand for an escaped space and an escaped #, which the parser would split at. */
const [SPACE, HASH] = ["\uE000", "\uE001"];

export function readCodeowners(kind: ForgeKind, file: string): Owners {
  const text = file.replaceAll("\\ ", SPACE).replaceAll("\\#", HASH).replace(/\r\n?/g, "\n");
  if (kind === "gitea" && entriesIn(text).some(({ pattern }) => LOOKS_LIKE_A_REGEX.test(pattern))) {
    return byRegex(entriesIn(text));
  }
  const sections = kind === "gitlab" ? gitlabSections(text) : [entriesIn(text)];
  return (path) => namesIn(sections.flatMap((entries) => lastMatch(kind, entries, path)?.owners ?? []));
}

/** Last line first. */
function entriesIn(text: string): CodeOwnersEntry[] {
  return parse(text).map(({ pattern, owners }) => ({
    pattern: pattern.replaceAll(SPACE, " ").replaceAll(HASH, "#"),
    owners,
  }));
}

function lastMatch(kind: ForgeKind, entries: CodeOwnersEntry[], path: string): CodeOwnersEntry | undefined {
  const excludes = ({ pattern }: CodeOwnersEntry): boolean =>
    pattern.startsWith("!") && matches(path, pattern.slice(1));
  if (kind === "gitlab" && entries.some(excludes)) return undefined;
  // On GitLab a pattern with no leading slash matches at any depth.
  const anywhere = (pattern: string): string =>
    kind === "gitlab" && /^[^/!].*\//.test(pattern) ? `**/${pattern}` : pattern;
  return entries.find(({ pattern }) => matches(path, anywhere(pattern)));
}

function matches(path: string, pattern: string): boolean {
  // The matcher takes a name that is only dots for a way out of the tree.
  if (/^\.+(\/|$)/.test(path) || !matchPattern(path, pattern)) return false;
  // Unlike in .gitignore, `docs/*` leaves out what is in the folders below.
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  return !pattern.endsWith("/*") || folder === "" || !matchPattern(folder, pattern);
}

/** Each section gives its own owners, and its heading those of the lines that name none. */
function gitlabSections(text: string): CodeOwnersEntry[][] {
  const sections: { owners: string[]; lines: string[] }[] = [{ owners: [], lines: [] }];
  for (const line of text.split("\n")) {
    const heading = SECTION.exec(line);
    if (heading) sections.push({ owners: heading[1]?.trim().split(/\s+/) ?? [], lines: [] });
    else sections.at(-1)?.lines.push(line);
  }
  return sections.map(({ owners, lines }) =>
    entriesIn(lines.join("\n")).map((entry) => (entry.owners.length > 0 ? entry : { ...entry, owners })),
  );
}

/** Gitea's own form: every line whose expression matches the whole path counts, or with `!` every one that does not. */
function byRegex(entries: CodeOwnersEntry[]): Owners {
  const rules = entries.toReversed().flatMap(({ pattern, owners }) => {
    const isNegative = pattern.startsWith("!");
    try {
      // Gitea's file doubles the backslash.
      const expression = new RegExp(`^(?:${pattern.slice(isNegative ? 1 : 0).replaceAll("\\\\", "\\")})$`);
      return [{ expression, isNegative, owners }];
    } catch {
      return [];
    }
  });
  return (path) =>
    namesIn(
      rules.filter(({ expression, isNegative }) => expression.test(path) !== isNegative).flatMap((rule) => rule.owners),
    );
}

/** An address names no account that Veto could recognise. */
function namesIn(owners: string[]): string[] {
  return [...new Set(owners.filter((owner) => /^@[\w.][\w./-]*$/.test(owner)).map((owner) => owner.slice(1)))];
}
