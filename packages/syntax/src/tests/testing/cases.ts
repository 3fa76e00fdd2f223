import { describe, expect, test } from "vitest";
import { filesOf } from "../../testing/files.ts";
import { compareTests } from "../compare.ts";

const sources = (files) => ({
  sources: Object.entries(files).map(([path, text]) => ({ path, text })),
  files: filesOf(files),
});
export const compare = (before, after, moves = {}) =>
  compareTests(sources(before), sources(after), new Map(Object.entries(moves)));

/** Each case is a title, then pairs of old and new text. */
export function cases(path, base, { lost, free }) {
  const diffOf = async (edits) => {
    let text = base;
    for (let index = 0; index < edits.length; index += 2) {
      expect(text).toContain(edits[index]);
      text = text.replaceAll(edits[index], () => edits[index + 1]);
    }
    const diff = await compare({ [path]: base }, { [path]: text });
    expect(diff.unread).toEqual([]);
    return diff.lost;
  };
  describe(path, () => {
    test.each(lost)("asks about %s", async (_, ...edits) => expect(await diffOf(edits)).not.toEqual([]));
    test.each([...free, ["CRLF", "\n", "\r\n"]])("asks nothing about %s", async (_, ...edits) =>
      expect(await diffOf(edits)).toEqual([]),
    );
    test("asks nothing about a BOM", async () =>
      expect(await compare({ [path]: base }, { [path]: `\uFEFF${base}` })).toMatchObject({ lost: [], unread: [] }));
  });
}
