import { expect, test } from "vitest";
import { toCommonJs } from "./transpile.ts";

async function load(path, text) {
  const [code, exports] = [await toCommonJs({ path, text }), {}];
  const lineOfMark = (source) => source.split("\n").findIndex((line) => line.includes("/* mark */"));
  expect(lineOfMark(code)).toBe(lineOfMark(text));
  new Function("exports", "require", code)(exports, () => ({ value: 1, T: 2 }));
  return exports;
}

const FIELDS = [
  "get!: Handler<E, 'get'>",
  "set?: Handler",
  "static: boolean",
  "readonly get: () => void // Set later.",
];

test.each(FIELDS)("the field `%s` needs no semicolon", async (field) => {
  for (const [path, end] of [
    ["app.ts", "\n"],
    ["app.tsx", "\r\n"],
  ]) {
    const lines = [
      "export class App<E> {",
      field,
      "one() { return 1 }",
      field,
      "post!: Handler",
      "two = 2; /* mark */",
      "}",
    ];
    const { App } = await load(path, lines.join(end));
    expect([new App().one(), new App().two]).toEqual([1, 2]);
  }
});

test("a parameter, a key or a line of text with such a name stays as it is", async () => {
  const lines = [
    "export class Store {}",
    "export const make = (",
    "  set: Setter,",
    "  get: Getter",
    ") => ({ get: get, text: `",
    "get: set",
    "` })",
  ];
  const { make } = await load("store.ts", lines.join("\n"));
  expect(make(1, 2)).toEqual({ get: 2, text: "\nget: set\n" });
});

test.each([
  'import type { T } from "./t"; import { value } from "./t"; export { value, T }',
  'import { type T, value } from "./t"; export { T as U, value }',
  'import { type value as T, value } from "./t"; export { T, value }',
  'import type T from "./t"; export { T }; export { value } from "./t"',
  'import type * as T from "./t"; export { T }; export { value } from "./t"',
  'import { type T, value } from "./t"; export type { T }; export { type T as U, value }',
])("a type is left out of the exports of `%s`", async (text) => {
  expect({ ...(await load("index.ts", text)) }).toEqual({ value: 1 });
});

test("a value of another module may have the name of an imported type", async () => {
  expect((await load("index.ts", 'import type { T } from "./a"; export { T } from "./b"')).T).toBe(2);
});

test.each(["mime.ts", "mime.mjs"])("%s may export a name before it declares it", async (path) => {
  const lines = [
    "export {",
    "  base as mimes, // All of them.",
    "  Table",
    "}",
    'export { T } from "./t"',
    "const T = 3, base = [1] /* mark */",
    "class Table {} // The end.",
  ];
  expect({ ...(await load(path, lines.join("\n"))) }).toEqual({ mimes: [1], Table: expect.any(Function), T: 2 });
});
