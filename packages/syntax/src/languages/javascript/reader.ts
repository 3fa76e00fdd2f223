import type { Source } from "../../source.ts";
import type { Reader } from "../language.ts";
import { javascript, typescript } from "./mutants.ts";

const JAVASCRIPT = { grammar: "@vscode/tree-sitter-wasm/wasm/tree-sitter-javascript.wasm", table: javascript };
const TYPESCRIPT = { grammar: "@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm", table: typescript };
const TSX = { grammar: "@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm", table: typescript };

/** A component's own scripts and styles begin a line. One that is indented is a part of its template. */
const SECTION = /^(<(script|style)\b(?:"[^"]{0,999}"|'[^']{0,999}'|[^"'<>]){0,999}>)([\s\S]*?)(?=<\/\2|$(?![\s\S]))/gm;

const blank = (text: string): string => text.replace(/[^\r\n]/g, " ");

export function readerFor({ path, text }: Source): Reader {
  if (!/\.(vue|svelte)$/.test(path)) return { ...grammarFor(path), code: text, rest: "" };
  let [code, rest, extension] = ["", "", "js"];
  let copied = 0;
  for (const { index, 0: whole, 1: tag = "", 2: name, 3: content = "" } of text.matchAll(SECTION)) {
    const markup = text.slice(copied, index) + tag;
    code += blank(markup) + (name === "script" ? content : blank(content));
    rest += markup;
    copied = index + whole.length;
    if (name === "script") extension = /\blang=["']?(tsx?)\b/.exec(tag)?.[1] ?? extension;
  }
  return { ...grammarFor(extension), code, rest: rest + text.slice(copied) };
}

function grammarFor(name: string): Pick<Reader, "grammar" | "table"> {
  if (name.endsWith("tsx")) return TSX;
  return name.endsWith("ts") ? TYPESCRIPT : JAVASCRIPT;
}
