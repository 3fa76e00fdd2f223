import { expect, test } from "vitest";
import { functionsIn } from "./functions.ts";
import { MAX_SOURCE_CHARS, parse } from "./parse.ts";

test.each([
  ["a.js", "const é = 1;", "javascript"],
  ["a.mts", "let a: number = 1;", "javascript"],
  ["a.tsx", "const a = <b />;", "javascript"],
  ["a.py", "a = 1", "python"],
  ["a.go", "package a", "go"],
  ["a.rs", "fn a() {}", "rust"],
  ["A.java", "class A {}", "java"],
])("%s is parsed whole", async (path, text, name) => {
  const { language, isBroken, root } = await parse({ path, text });
  expect([language.name, isBroken, root.end]).toEqual([name, false, text.length]);
});

test("a file of another language, or one that is too long, has no tree", async () => {
  expect(await parse({ path: "a.rb", text: "a = 1" })).toBeUndefined();
  expect(await parse({ path: "a.js", text: " ".repeat(MAX_SOURCE_CHARS + 1) })).toBeUndefined();
});

test.each([
  ["a.py", "class A:\n  def b(self):\n    pass\n", [["A.b", 2]]],
  ["a.rs", "impl T for A {\n  // b\n  fn b() {}\n}", [["T for A.b", 3]]],
  [
    "a.vue",
    '<template>\r\n  <p>{{ a }}</p>\r\n</template>\r\n<script setup lang="ts" generic="T extends A<B>">\r\nconst a = (b: T) => b;\r\n</script>\r\n<style>p {}</style>',
    [["a", 5]],
  ],
  [
    "a.svelte",
    "<script module>function a() {}</script>\n<script>\nfunction b() {}\n</script>\n{#if a}<p />{/if}",
    [
      ["a", 1],
      ["b", 3],
    ],
  ],
])("the functions of %s are found where they stand", async (path, text, expected) => {
  expect((await parse({ path, text })).isBroken).toBe(false);
  expect((await functionsIn({ path, text })).map(({ path, line }) => [path.join("."), line])).toEqual(expected);
});
