import { expect, test } from "vitest";
import { programFor } from "../testing/changed.ts";
import { sizeOf } from "../values/value.ts";
import { Dice } from "./dice.ts";
import { smallerThan } from "./shrink.ts";
import { Variations } from "./variations.ts";

const object = (fields) => ({ kind: "object", keys: Object.keys(fields), items: Object.values(fields) });
const plain = (value) => {
  if (value?.kind === "list") return value.items.map(plain);
  return value?.keys ? Object.fromEntries(value.keys.map((key, at) => [key, plain(value.items[at])])) : value;
};
const target = (text) => ({ kind: "export", text, keys: ["f"] });

async function variationsFor(path, text, from, to) {
  return new Variations(await programFor(path, text, text.replace(from, to)), new Dice(1));
}

async function varied(path, text, [from, to], args) {
  const variations = await variationsFor(path, text, from, to);
  const seed = [{ how: "call", target: target(path), args }];
  variations.learn(seed);
  return Array.from({ length: 400 }, () => variations.vary(seed)[0].args.map(plain));
}

const TYPED = `type Size = "small" | "large";
interface Options { size: Size; retries?: number; tag: Foreign }
export function f(options: Options, note: string | null): number {
  return note === "rush" ? 1 : (options.retries ?? 3);
}`;
const OPTIONS = object({ size: "small", tag: "a" });

test("variations keep to the declared types, and use all that those allow", async () => {
  const all = await varied("a.ts", TYPED, ["??", "||"], [OPTIONS, "x"]);
  expect(new Set(all.map(([{ size }]) => size))).toEqual(new Set(["small", "large"]));
  expect(new Set(all.map(([{ tag }]) => tag))).toEqual(new Set(["a"]));
  expect(all.map(([{ retries }]) => retries)).toEqual(expect.arrayContaining([undefined, 0, 3]));
  expect(all.map(([, note]) => note)).toEqual(expect.arrayContaining([null, "rush", ""]));
  expect(all.filter((args) => args.length !== 2 || (args[1] !== null && typeof args[1] !== "string"))).toEqual([]);
});

test("the same change gives the same variations", async () => {
  const make = () => varied("a.ts", TYPED, ["??", "||"], [OPTIONS, "x"]);
  expect(await make()).toEqual(await make());
});

test("with no types, inputs stray from the tests' only where the old code provided for that", async () => {
  const text = "exports.f = (n, note) => {\n  if (note == null || n < 0) return 0;\n  return n >= 5000 ? n : 9;\n};";
  const calls = await varied("a.js", text, [">=", ">"], [70, "a"]);
  const numbers = calls.map(([n]) => n);
  expect(calls.map(([, note]) => note)).toContain(null);
  expect(numbers).toEqual(expect.arrayContaining([4999, 5000, 5001]));
  expect(numbers.filter((n) => !Number.isInteger(n) || n < 0)).toEqual([]);
  expect((await varied("a.js", text, [/.*null.*\n/, ""], [70, "a"])).flat()).toContain(-1);
});

test("a function that no test calls gets arguments that suit what it does with them", async () => {
  const text = 'def f(rows, name):\n    return [row["cents"] * 2 for row in rows if name.strip()]\n';
  const variations = await variationsFor("a.py", text, "* 2", "* 3");
  const calls = Array.from({ length: 20 }, () =>
    variations.invent(target("a.py"), "call", "string")[0].args.map(plain),
  );
  expect(calls).toContainEqual([[{ cents: expect.any(Number) }], expect.any(String)]);
});

test("a witness gets smaller, but keeps the fields that its type demands", async () => {
  const { signatures } = await variationsFor("a.ts", TYPED, "??", "||");
  const witness = [
    { how: "call", target: target("a.ts"), args: [object({ size: "large", retries: 0, tag: "a" }), "a b"] },
  ];
  const smaller = smallerThan(witness, signatures, new Dice(1));
  expect(smaller.map(([{ args }]) => args.map(plain))).toContainEqual([{ size: "large", tag: "a" }, ""]);
  for (const scenario of smaller) {
    expect(sizeOf(scenario)).toBeLessThan(sizeOf(witness));
    expect(plain(scenario[0].args[0])).toMatchObject({ size: "large", tag: "a" });
  }
});
