import { copyFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";

const LANGUAGES = ["javascript", "typescript", "tsx", "python", "go", "rust", "java"];

/** Copies the parser and its grammars to where the bundled `packages/syntax/src/parse.ts` looks for them. */
export function copyGrammars(folder) {
  const { resolve } = createRequire(new URL("../../packages/syntax/", import.meta.url));
  const grammars = LANGUAGES.map((language) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${language}.wasm`);
  for (const file of ["web-tree-sitter/web-tree-sitter.wasm", ...grammars]) {
    copyFileSync(resolve(file), join(folder, basename(file)));
  }
}
