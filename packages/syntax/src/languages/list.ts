import { go } from "./go/index.ts";
import { java } from "./java/index.ts";
import { javascript } from "./javascript/index.ts";
import type { Language } from "./language.ts";
import { python } from "./python/index.ts";
import { rust } from "./rust/index.ts";

export const LANGUAGES: readonly Language[] = [javascript, python, go, rust, java];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ paths }) => paths.test(path));
}
