import type { Doctests, Example } from "../../tests/examples.ts";

/** Each prompt with its continuation and its output, which ends at a blank line or with the docstring. */
function examplesIn(lines: string[]): Example[] {
  const examples: Example[] = [];
  let open: Example | undefined;
  for (const [index, line] of lines.entries()) {
    const text = line.trim().replace(/^\w?("""|''')(?=>>>)|("""|'''|^```)$/g, "");
    if (text.startsWith(">>> ")) {
      open = { line: index + 1, endLine: index + 1, text };
      if (!/^>>> (import|from) /.test(text)) examples.push(open);
    } else if (open && text !== "") {
      open.text += `\n${text}`;
      open.endLine = index + 1;
    }
    if (text === "" || !line.trimEnd().endsWith(text)) open = undefined;
  }
  return examples;
}

export const doctests: Doctests[] = [
  { files: /\.py$/, runBy: ["doctest", "xdoctest"], examplesIn },
  {
    files: /\.(rst|md|txt)$/,
    runBy: ["doctest-glob", "m doctest", "testfile", "DocFileSuite", "b doctest"],
    examplesIn,
  },
];
