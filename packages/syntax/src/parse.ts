import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import type { Node, Parser } from "web-tree-sitter";
import { type Language, languageOf, type Source } from "./language.ts";

/** A longer file is generated or minified, and its tree would take hundreds of megabytes. */
export const MAX_SOURCE_CHARS = 2 ** 20;

const MAX_NODES = 150_000;
/** The parser reports its progress once in about twenty nodes, and more often while it recovers from errors. */
const MAX_PARSE_REPORTS = 20_000;
const MAX_OPEN_ANGLES = 100;

const parsers = new Map<Language, Promise<Parser>>();
let runtime: Promise<typeof import("web-tree-sitter")> | undefined;

/**
 * Lends the file's syntax tree to `read`, whose result must hold no node. Undefined if the language is unknown or the
 * file exceeds a limit. The offsets of a node count UTF-16 code units, as those of a string do.
 */
export async function withTree<Result>(
  { path, text }: Source,
  read: (root: Node, language: Language) => Result,
): Promise<Result | undefined> {
  const language = languageOf(path);
  if (!language || text.length > MAX_SOURCE_CHARS || (language === "java" && isTooAmbiguous(text))) return undefined;
  const parser = parsers.get(language) ?? parserFor(language);
  parsers.set(language, parser);
  const ready = await parser;
  let reports = 0;
  // A parser that was stopped would otherwise resume with the next text.
  ready.reset();
  const tree = ready.parse(text, null, { progressCallback: () => ++reports > MAX_PARSE_REPORTS });
  try {
    return tree && tree.rootNode.descendantCount <= MAX_NODES ? read(tree.rootNode, language) : undefined;
  } finally {
    tree?.delete();
  }
}

/** Java's grammar keeps both readings of each `a < b` open, and thousands of them exhaust the parser's memory for good. */
function isTooAmbiguous(text: string): boolean {
  let open = 0;
  for (const [token] of text.matchAll(/\/\*[\s\S]*?(?:\*\/|$)|\/\/.*|"(?:\\.|[^"\\\n])*"?|'\\?.'|[<>;]/g)) {
    if (token === ";") open = 0;
    else if (token === ">") open = Math.max(0, open - 1);
    else if (token === "<" && ++open > MAX_OPEN_ANGLES) return true;
  }
  return false;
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
