// Edits that only name another release of something that the project already had, or of the project itself.
import { type Edit, fileName, isAlikeUnder } from "./edit.ts";
import { meaningIn } from "./meaning.ts";

const NUMBERS = String.raw`v?\d+(?:\.\d+)*`;
const COMMIT = "[0-9a-f]{40}";

/** Each gives a line without its release. A branch, or a tag such as `latest`, is no release and stays. */
const RELEASES: [pattern: RegExp, replacement: string][] = [
  [new RegExp(String.raw`(\buses:\s*["']?[\w./-]+@)(?:${COMMIT}|${NUMBERS})(?![\w.-])`), "$1"],
  [
    new RegExp(
      String.raw`^(\s*(?:FROM\s+(?:--\S+\s+)?|(?:-\s+)?(?:image|container):\s*["']?|(?:-\s+)?uses:\s*docker://)[\w.-]+(?::\d+(?=/))?[\w./-]*:)${NUMBERS}([\w.-]*)(?:@sha256:[0-9a-f]{64})?(?![\w.-])`,
      "i",
    ),
    "$1$2",
  ],
  [/^(\s*(?:FROM|(?:-\s+)?image:)\s.*@sha256:)[0-9a-f]{64}/i, "$1"],
  // The toolchains of a workflow, alone or in a matrix.
  [
    /^(\s*(?:-\s+)?(?:node|python|go|java|ruby|dotnet|php|deno|bun)(?:[-_]versions?)?:)(?:[\s,"'[\]]|(?:pypy-?)?\d[\d.xt]*(?![\d.xt]))+$/,
    "$1",
  ],
  [new RegExp(String.raw`^(\s*(?:version|appVersion|rev|newTag|tag):\s*["']?)[~^]?${NUMBERS}(?=["']?\s*(#|$))`), "$1"],
  [new RegExp(String.raw`^(\s*(?:required_)?version\s*=\s*"[~>= ]*)${NUMBERS}(?=")`), "$1"],
  [new RegExp(String.raw`^(\s*(?:ARG|ENV)\s+\w+_VERSION[= ]"?)${NUMBERS}`), "$1"],
  [new RegExp(String.raw`^(\s*[\w-]+:\s*[\w-]+/[\w-]+@)${NUMBERS}$`), "$1"],
];

const pinsIn = (text = ""): number => text.match(new RegExp(`@(${COMMIT}|sha256:)`, "g"))?.length ?? 0;

function withoutReleases(line: string): string {
  const rule = line.length < 1000 ? RELEASES.find(([pattern]) => pattern.test(line)) : undefined;
  // The number in a variant such as `alpine3.20` is a release too.
  return rule ? line.replace(...rule).replace(/(?<=-alpine)[\d.]+/, "") : line;
}

/** For a workflow, a container or a deployment. A pin to a commit or a digest may come, and may not go. */
export function onlyRenewsReleases(edit: Edit): boolean {
  if (pinsIn(edit.after) < pinsIn(edit.before)) return false;
  return isAlikeUnder(edit, (text) => meaningIn(edit.path, text.split("\n").map(withoutReleases).join("\n")));
}

const TOOLCHAIN_FILE =
  /^(\.nvmrc|\.(node|python|ruby|java|go|bun)-version|\.tool-versions|\.sdkmanrc|rust-toolchain(\.toml)?|(gradle|maven)-wrapper\.properties)$/;

/** A file that names the release of a compiler or a build tool, and still names the same tool from the same place. */
export function onlyRenewsToolchain(edit: Edit): boolean {
  const withoutNumbers = (text: string): string =>
    text.replace(/^\w+Sha256Sum=\w+$/gm, "").replace(/(?<![\w.]|\/\/)v?\d+(\.\d+)*|lts\/\S+/g, "");
  if (!TOOLCHAIN_FILE.test(fileName(edit.path))) return false;
  return isAlikeUnder({ ...edit, before: edit.before ?? "" }, (text) => withoutNumbers(text).trim());
}

const VERSION = String.raw`v?\d+\.\d+(?:\.\d+)?(?:[-+.]?[a-zA-Z][\w.+-]{0,40})?`;
const OWN_VERSION = new RegExp(
  String.raw`^([^\n(]{0,60}?(?<![\w-])(?:__version__|version|Version|VERSION|(?:app|APP_|PACKAGE_|LIB_)[vV](?:ersion|ERSION))["']?(?:: ?[\w&' ]{1,20})? ?:?[:=]>? ?["'])${VERSION}(?=["'])`,
  "gm",
);

export function onlyAltersOwnVersion(edit: Edit): boolean {
  if (/^version(\.txt)?$/i.test(fileName(edit.path))) {
    return isAlikeUnder(edit, (text) => text.trim().replace(new RegExp(`^${VERSION}$`), ""));
  }
  // One file states its version once. Several are a table of something else.
  const isSingle = (edit.after?.match(OWN_VERSION) ?? []).length === 1;
  return isSingle && isAlikeUnder(edit, (text) => text.replace(OWN_VERSION, "$1"));
}
