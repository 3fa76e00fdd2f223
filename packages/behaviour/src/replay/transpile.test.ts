import { expect, test } from "vitest";
import { toCommonJs } from "./transpile.ts";

async function load(path, text) {
  const [code, exports] = [await toCommonJs({ path, text }), {}];
  expect(code.split("\n")).toHaveLength(text.split("\n").length);
  new Function("exports", code)(exports);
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
    const lines = ["export class App<E> {", field, "one() { return 1 }", field, "post!: Handler", "two = 2;", "}"];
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
