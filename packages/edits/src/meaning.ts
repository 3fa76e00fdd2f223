// What is left of a file without its comments and layout, in the formats that have no syntax tree in Veto.
import { canonicalJson, parseYamlDocuments } from "@veto/core";
import JSON5 from "json5";
import { parse as parseToml } from "smol-toml";
import { type Edit, isAlikeUnder } from "./edit.ts";

const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?|'[^'\\]*(?:\\[^][^'\\]*)*'?`;
const HEREDOC = String.raw`<<<?[-~]?\s?["']?(?<end>[A-Z_]\w*)[^]*?(?:\n\s*\k<end>\b|$)`;
const TRIPLE_QUOTED = '"""[^]*?(?:"""|$)';
const BLOCK_COMMENT = String.raw`/\*(?![!+])[^]*?(?:\*/|$)`;
/** Comments that a tool obeys. */
const DIRECTIVE = /^#!|^#\s*(-\*-|(syntax|escape|check|(en)?coding|frozen_string_literal|typed|requires)\b\s*[:=-])/i;

/** Keeps each literal as it is, drops each comment, and makes one space or line end of the rest of the layout. */
function stripping(literal: string, comment: string): (text: string) => string {
  const token = new RegExp(`(?<literal>${literal})|(?<gap>(?:\\s+|${comment})+)`, "g");
  return (text) => {
    let [result, copied] = ["", 0];
    for (const { 0: found, index, groups } of text.matchAll(token)) {
      if (groups?.gap === undefined) continue;
      const directives = found.split("\n").filter((line) => DIRECTIVE.test(line.trim()));
      result += text.slice(copied, index) + directives.join("\n") + (found.includes("\n") ? "\n" : " ");
      copied = index + found.length;
    }
    return (result + text.slice(copied)).trim();
  };
}

export const withoutSlashComments = stripping(
  `${TRIPLE_QUOTED}|${HEREDOC}|${QUOTED}`,
  `(?<!:)//[^\\n]*|${BLOCK_COMMENT}`,
);
const withoutHashComments = stripping(`${TRIPLE_QUOTED}|${HEREDOC}|${QUOTED}`, "(?<!\\S)#(?![{$@])[^\\n]*");
const withoutSqlComments = stripping(
  `\\$\\$[^]*?(?:\\$\\$|$)|${QUOTED}`,
  `--(?! ?(?:name:|\\+))[^\\n]*|${BLOCK_COMMENT}`,
);

export function withoutCommentLines(text: string): string {
  const lines = text.split("\n").map((line) => line.trimEnd());
  return lines.filter((line) => line !== "" && (!/^\s*#/.test(line) || DIRECTIVE.test(line))).join("\n");
}

export function withoutMarkupComments(text: string): string {
  return text.replace(/<!--(?![[#])[\s\S]*?(?:-->|$)\n?/g, "").replace(/^[ \t]+(?=<)/gm, "");
}

/** A number keeps its digits, which a parser would round. */
function asData(parse: (text: string) => unknown): (text: string) => string {
  return (text) => {
    try {
      const data = JSON.stringify(parse(text), (_, value) => (typeof value === "number" ? `#${value}` : value));
      return canonicalJson([data, text.match(/\d{16,}/g)]);
    } catch {
      return text;
    }
  };
}

/** A template's braces make valid YAML of another meaning, and a parser drops the tags that it does not know. */
function yamlMeaning(text: string): string {
  if (/(?<!\$)\{[{%]|\s![\w!]/.test(text)) return withoutCommentLines(text);
  return asData((yaml) => parseYamlDocuments(yaml, "YAML"))(text);
}

const FORMATS: [name: RegExp, reduce: (text: string) => string][] = [
  [/\.json[c5]?$/i, asData(JSON5.parse)],
  [/\.ya?ml$/i, yamlMeaning],
  [/\.toml$/i, asData(parseToml)],
  [
    /\.(sh|bash|zsh|rb|rake|gemspec|pl|pm|r|exs?|tf|tfvars|hcl|ps1)$|(^|\/)(Gem|Rake|Vagrant)file$/i,
    withoutHashComments,
  ],
  [/\.(c|cc|cpp|cxx|h|hpp|cs|kts?|scala|groovy|gradle|swift|dart|php|proto|prisma)$/i, withoutSlashComments],
  [/\.sql$/i, withoutSqlComments],
  [/\.(xml|html?|csproj|vue|svelte)$/i, withoutMarkupComments],
  [
    /\.(ini|cfg|conf|properties|mk|graphql|gql|env)$|(^|\/)(\.env[^/]*|[^/]*(Docker|Container)file[^/]*|Makefile|CODEOWNERS|\.\w+ignore|\.gitattributes)$/i,
    withoutCommentLines,
  ],
];

/** The text, reduced to what a program makes of it. A format that is not known stays as it is. */
export function meaningIn(path: string, text: string): string {
  const known = FORMATS.find(([name]) => name.test(path))?.[1];
  const reduce = known ?? (/^#!.*\b(ba|z|da)?sh\b/.test(text) ? withoutHashComments : undefined);
  return reduce ? reduce(text) : text;
}

export function altersOnlyComments(edit: Edit): boolean {
  // A shell reads a carriage return as part of the command.
  const gainsReturns = edit.after?.includes("\r") && !edit.before?.includes("\r");
  if (gainsReturns && (edit.after?.startsWith("#!") || /\.(ba|z)?sh$/.test(edit.path))) return false;
  return isAlikeUnder(edit, (text) => meaningIn(edit.path, text));
}
