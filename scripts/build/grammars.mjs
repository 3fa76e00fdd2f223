import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const SOURCES = fileURLToPath(new URL("../../packages/syntax/src/", import.meta.url));

/** Copies each WebAssembly file that `packages/syntax` names to where its bundled `parse.ts` looks for it. */
export function copyGrammars(folder) {
  const { resolve } = createRequire(SOURCES);
  const files = readdirSync(SOURCES, { recursive: true }).filter((file) => /(?<!\.test)\.ts$/.test(file));
  for (const file of files) {
    for (const [, specifier] of readFileSync(join(SOURCES, file), "utf8").matchAll(/"([\w@/.-]+\.wasm)"/g)) {
      copyFileSync(resolve(specifier), join(folder, basename(specifier)));
    }
  }
}
