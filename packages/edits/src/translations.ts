// A translation is prose, as long as it brings no markup or host of its own.
import type { Edit } from "./edit.ts";

const TRANSLATIONS = /^((?:.*\/)?(?:_?locales?|langs?|i18n|l10n|translations)\/)[^/]+?((?:\/.*)?\.json)$/i;
const SOURCE_LANGUAGES = ["en", "en-US", "en_US"];

/** The paths at which the texts that this file translates may be. */
export function originalsOf(path: string): string[] {
  const [, folder, rest] = TRANSLATIONS.exec(path) ?? [];
  return folder === undefined ? [] : SOURCE_LANGUAGES.map((language) => folder + language + rest);
}

/** The texts with markup or an address. Undefined if the file holds anything but texts. */
function activeTextsIn(json = "{}"): string[] | undefined {
  const leaves: unknown[] = [];
  try {
    JSON.parse(json, (_, value) => (typeof value !== "object" && leaves.push(value) ? undefined : value));
  } catch {
    return undefined;
  }
  return leaves.every((leaf) => typeof leaf === "string")
    ? leaves.flatMap((text) => text.match(/<[a-z][^>]*|\w+:\/\/[^\s/]*/gi) ?? [])
    : undefined;
}

/** `originals` are the base's texts of `originalsOf`. */
export function onlyTranslates({ path, before, after }: Edit, originals: string[]): boolean {
  if (!TRANSLATIONS.test(path) || after === undefined) return false;
  const [old, now] = [activeTextsIn(before), activeTextsIn(after)];
  const known = new Set([...(old ?? []), ...originals.flatMap((text) => activeTextsIn(text) ?? [])]);
  return Boolean(old && now?.every((text) => known.has(text)));
}
