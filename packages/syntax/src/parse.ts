import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import type { Node, Parser } from "web-tree-sitter";
import { type Language, languageOf, type Source } from "./language.ts";

/** A longer file is generated or minified, and its tree would take hundreds of megabytes. */
export const MAX_SOURCE_CHARS = 2 ** 20;

const parsers = new Map<Language, Promise<Parser>>();
let runtime: Promise<typeof import("web-tree-sitter")> | undefined;

/**
 * Lends the file's syntax tree to `read`, whose result must hold no node. Undefined if the language is unknown or the
 * file is too long. The offsets of a node count UTF-16 code units, as those of a string do.
 */
export async function withTree<Result>(
  { path, text }: Source,
  read: (root: Node, language: Language) => Result,
): Promise<Result | undefined> {
  const language = languageOf(path);
  if (!language || text.length > MAX_SOURCE_CHARS) return undefined;
  const parser = parsers.get(language) ?? parserFor(language);
  parsers.set(language, parser);
  const tree = (await parser).parse(text);
  try {
    return tree ? read(tree.rootNode, language) : undefined;
  } finally {
    tree?.delete();
  }
}

async function parserFor(language: Language): Promise<Parser> {
  runtime ??= import("web-tree-sitter").then(async (loaded) => {
    await loaded.Parser.init({ locateFile: () => wasmFile("web-tree-sitter/web-tree-sitter.wasm") });
    return loaded;
  });
  const { Language, Parser } = await runtime;
  const grammar = await Language.load(wasmFile(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${language}.wasm`));
  return new Parser().setLanguage(grammar);
}

/** The build copies each file next to the bundle's chunks. */
function wasmFile(specifier: string): string {
  const bundled = fileURLToPath(new URL(basename(specifier), import.meta.url));
  return existsSync(bundled) ? bundled : createRequire(import.meta.url).resolve(specifier);
}
