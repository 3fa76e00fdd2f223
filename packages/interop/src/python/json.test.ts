import { expect, test } from "vitest";
import { dumps, MAX_DOCUMENT_BYTES, readObject } from "./json.ts";

const read = (text) => readObject(Buffer.from(text), "it");

test.each([
  ["2.0", "2.0"],
  ["2.50", "2.5"],
  ["3E1", "30.0"],
  ["-0", "0"],
  ["-0e0", "-0.0"],
  ["0.0001", "0.0001"],
  ["-0.000025", "-2.5e-05"],
  ["9999999999999998.0", "9999999999999998.0"],
  ["10000000000000000.0", "1e+16"],
  ["1e-100", "1e-100"],
  ["123456789012345678901234567890", "123456789012345678901234567890"],
])("the number %s is written back as %s", (given, written) => {
  expect(dumps(read(`{"n": ${given}}`), { ascii: true })).toBe(`{"n":${written}}`);
});

test("keys are in code-point order, and no key is special", () => {
  const value = read('{"😀":1,"～":1,"9":1,"10":1,"1":1,"__proto__":{"isLosslessNumber":true,"value":"1"}}');
  expect(dumps(value, { ascii: false })).toBe(
    '{"1":1,"10":1,"9":1,"__proto__":{"isLosslessNumber":true,"value":"1"},"～":1,"😀":1}',
  );
});

test("indented ASCII is laid out as Python does", () => {
  expect(dumps({ b: [[], {}, null], a: "é\x7f\n😀", c: undefined }, { ascii: true, indented: true })).toBe(
    '{\n  "a": "\\u00e9\\u007f\\n\\ud83d\\ude00",\n  "b": [\n    [],\n    {},\n    null\n  ]\n}',
  );
});

test("a BOM and CRLF change nothing", () => {
  expect(read('\ufeff{\r\n"a": 1.0\r\n}\r\n')).toEqual(read('{"a":1.0}'));
});

test.each([
  ["a list", "[]", "not a JSON object"],
  ["a number", "1", "not a JSON object"],
  ["keys that disagree", '{"a":1,"a":2}', "Duplicate key"],
  ["a float too large", '{"a":1e999}', "too large"],
  ["bytes that are not UTF-8", Buffer.from('{"a":"\xe9"}', "latin1"), "utf-8"],
  ["deep nesting", `{"a":${"[".repeat(100)}${"]".repeat(100)}}`, "nested"],
  ["nesting deeper than the stack", "[".repeat(1e6), "nested"],
  ["too much", Buffer.alloc(MAX_DOCUMENT_BYTES + 1), "over 16 MB"],
])("%s is refused by name", (_, input, says) => {
  expect(() => read(input)).toThrow(says);
});
