import { stripVTControlCharacters } from "node:util";

/** How each compiler says that it cannot build. A SyntaxError about data, as JSON.parse throws, is no such thing. */
const SIGNS = {
  tsc: /\berror TS\d{4,5}:/,
  esbuild:
    /(?:Transform|Build) failed with \d+ errors?|✘ \[ERROR\]|\[PARSE_ERROR\]|Failed to parse source for import analysis|Parse failure:|RollupError: /,
  "node and Python":
    /(?<!(?:throws?|raises?|expected|to be|got|RAISE|class)\b[^\n]{0,40})\b(?:Syntax|Indentation|Tab)Error(?:: | \[\w+\]: )(?![^\n]{0,300}(?:\bJSON\b|to a BigInt))/,
  go: /\[(?:build|setup) failed\]|"Action":"build-fail"|^(?:vet: )?[\w./-]{1,300}\.go:\d+:\d+: /m,
  rustc: /^error\[E\d{4}\]|^error: .*\n +--> \S+\.rs:\d|^error: could not compile /m,
  javac:
    /\.java:\d+: error: |\.java:\[\d+,\d+\] error|COMPILATION ERROR|Compilation fail(?:ure|ed)|Execution failed for task '[\w:-]{0,200}:compile/,
};

/** Whether a log or a message shows a compile or syntax error. */
export function isBuildFailure(text: string): boolean {
  const plain = stripVTControlCharacters(text);
  return Object.values(SIGNS).some((sign) => sign.test(plain));
}
