import { expect, test } from "vitest";
import { parseYamlDocuments } from "./yaml.ts";

test.for(["\n", "\r\n", "\r"])("lines that end in %j read alike, after a comment and inside a block too", (end) => {
  const lines = ["# rules", "test:", "  run: |", "    a", "    b", "---", 'text: "x\\ry"', ""];
  expect(parseYamlDocuments(lines.join(end), "f")).toEqual([{ test: { run: "a\nb\n" } }, { text: "x\ry" }]);
  expect(() => parseYamlDocuments(["a: 1", "a: 2"].join(end), "f")).toThrow("at line 2");
});

test("an error names a no-break space, which may be its unseen cause", () => {
  expect(() => parseYamlDocuments("# policy\nversion:\u00a02\nmerge: true\n", "file")).toThrow(
    /Line 2 has a no-break space/,
  );
});
