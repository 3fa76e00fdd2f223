import type { Doctests, Example } from "../../tests/examples.ts";

/** The statements of each block of a doc comment that Cargo runs and that asserts. */
function examplesIn(lines: string[]): Example[] {
  const examples: Example[] = [];
  let block: { isRun: boolean; panics: boolean; statements: Example[] } | undefined;
  for (const [index, line] of lines.entries()) {
    const code = /^\s*\/\/[/!]\s*(?:# )?(.*)/.exec(line)?.[1]?.trim();
    if (code?.startsWith("```") && !block) {
      block = {
        isRun: /^```(rust|should_panic|edition\d+|[, ])*$/.test(code),
        panics: code.includes("panic"),
        statements: [],
      };
    } else if (code === undefined || code.startsWith("```")) {
      const asserts = block?.panics || block?.statements.some(({ text }) => text.includes("assert"));
      if (block?.isRun && asserts) examples.push(...block.statements);
      block = undefined;
    } else if (block && code !== "" && !/^(use |\/\/)/.test(code)) {
      block.statements.push({ line: index + 1, endLine: index + 1, text: code });
    }
  }
  return examples;
}

export const doctests: Doctests[] = [{ files: /\.rs$/, runBy: [], examplesIn }];
