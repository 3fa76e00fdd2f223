export const LANGUAGES = ["javascript", "typescript", "tsx", "python", "go", "rust", "java"] as const;
export type Language = (typeof LANGUAGES)[number];

const EXTENSIONS: [RegExp, Language][] = [
  [/\.([cm]?js|jsx)$/, "javascript"],
  [/\.[cm]?ts$/, "typescript"],
  [/\.tsx$/, "tsx"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.java$/, "java"],
];

export function languageOf(path: string): Language | undefined {
  return EXTENSIONS.find(([extension]) => extension.test(path))?.[1];
}

/** One file of a tree. The path is relative to the tree's root. */
export interface Source {
  path: string;
  text: string;
}
