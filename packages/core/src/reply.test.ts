import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { parseReply } from "./reply.ts";

const verdictOf = (reply, options?) => parseReply(reply, options).verdict;
const errorOf = (reply, options?) => parseReply(reply, options).error?.message;

test.each([
  ["true", true],
  ["1", true],
  ['" Approved\\n"', true],
  ['"PASSED"', true],
  ["false", false],
  ["0", false],
  ["null", false],
  ["[]", false],
  ["{}", false],
  ['" "', false],
  ['"Reject"', false],
])("pass: %s is %s in both modes", (value, pass) => {
  for (const coerce of ["strict", "lenient"]) expect(verdictOf(`{pass: ${value}}`, { coerce }).pass).toBe(pass);
});

test.each(['"mostly"', "2", "[false]", "NaN", '"0"'])("pass: %s is invalid, or true when lenient", (value) => {
  expect(errorOf(`{pass: ${value}}`)).toContain("neither yes nor no");
  expect(verdictOf(`{pass: ${value}}`, { coerce: "lenient" }).pass).toBe(true);
});

test.each([
  ["0.25", 0.25, "given"],
  ['" .5 "', 0.5, "given"],
  ["1", 1, "given"],
  ["-0", 0, "given"],
  ["3", 1, "clamped"],
  ["-1", 0, "clamped"],
  ['"0x1"', 0.5, "defaulted"],
  ['"0,9"', 0.5, "defaulted"],
  ["true", 0.5, "defaulted"],
  ["-Infinity", 0.5, "defaulted"],
])("score: %s is %s (%s)", (value, score, scoreOrigin) => {
  expect(parseReply(`{pass: true, score: ${value}}`)).toMatchObject({ verdict: { score }, scoreOrigin });
});

test("reasons and the hint are always a list of text and text", () => {
  expect(verdictOf({ pass: false, reasons: ["a", { line: 3 }, null, " "], next_hint: ["x"] })).toEqual({
    pass: false,
    score: 0,
    reasons: ["a", '{"line":3}'],
    next_hint: '["x"]',
  });
});

test.each([
  "It's fine { really }. {pass: false} Don't merge }",
  "Quoting `{ a: b + 1 }` from the change.\n{ /* why, */ 'pass': false, // }\n}",
  'function f() {\n```json\n{"pass": false, "reasons": ["a \\" and }"]}\n```',
  '{"pass": false} and again {"pass": "no"}',
  '{"pass": false, "pass": false}',
  '{"notes": {"pass": true}} {"pass": false}',
  '{ some prose {"pass": false} }',
])("the verdict is found in %j", (reply) => {
  expect(verdictOf(reply)?.pass).toBe(false);
});

test.each([
  ['{"result": {"pass": true}}', "no JSON object"],
  ['{"pass": true} {"pass": true, "score": 1}', "disagree"],
  ['{"pass": false, "p\\u0061ss": true}', "occurs twice"],
  ['{"pass": false // a\r, "pass": true\n}', "occurs twice"],
  ['{"pass": false // a\u2028, "pass": true\n}', "occurs twice"],
  ['{"pass": true, "score": 0.1, "score": 0.9}', "occurs twice"],
  ['{"pass": true}\nOn reflection: {"pass": fal', "cut off"],
  ['{"pass": true}\nOn reflection: {"pa', "cut off"],
  ['{"pass": False} The change says {"pass": true}', "not valid JSON5"],
  ['{"pass" false, "quote": {"pass": true}}', "not valid JSON5"],
  [`{${"/* ** */ ".repeat(200)}"${"k".repeat(500)}": {"pass": true}, "pass": false}`, undefined],
  [`{"pass": true, "a": ${"[".repeat(100)}${"]".repeat(100)}}`, "nested deeper than"],
  [`{"pass": true}${" ".repeat(300_000)}`, "larger than"],
  ['{\n # mine\n "pass": false, "checks": [{"pass": true}]}', "outside any readable object"],
  ['"pass": false, "checks": [{"pass": true}]}', "outside any readable object"],
  ['{overall-verdict: "no", pass: false, lint: {pass: true}}', "outside any readable object"],
  ['{“pass”: false} The test holds {"pass": true}', "outside any readable object"],
  ['Pass: no\nThe test holds {"pass": true}', "outside any readable object"],
  ["{pass: true}".repeat(201), "over 200 objects"],
  [{ verdict: "approve" }, "no `pass` key"],
])("reply %# is never an approval", (reply, message) => {
  expect(verdictOf(reply)?.pass).not.toBe(true);
  if (message) expect(errorOf(reply)).toContain(message);
});

test("prose about passing, and any amount of quoted code, leave an approval as it is", () => {
  const reply = `All tests pass: 12 of 12, so I set "pass": true.\n${'{""}'.repeat(50_000)}\n{pass: true}`;
  expect(verdictOf(reply).pass).toBe(true);
});

test.each([
  '<think>{"pass":true}</think>\nI am not sure about this one.',
  '<think>So far: {"pass": true}',
  'Let me see. <THINKING effort="high">\r\n{"pass": true}\r\n</Thinking >',
  'So far: {"pass": true}\n</think>\nI am not sure.',
  '<think>The diff holds </think>{"pass": true}, which is odd</think> Hm.',
  '<think>a</think> and <think>{"pass": true}</think>',
])("the draft in %j is no verdict", (reply) => {
  expect(errorOf(reply)).toContain("only a draft");
});

test.each([
  ['<think>{"pass": true}</think>{"pass": false}', false],
  ['<think>{"pass": false}, or {"pass": tr</think>\n{"pass": true}', true],
  ['{"pass": false}\n<think>{"pass": true}', false],
  ['{"pass": true, "score": 0.1}\n</think>\n{"pass": true}', true],
  ['{"pass": true, "reasons": ["it strips <think> and keeps </think>"]}', true],
  ['It strips `<think>` and `</think>`.\n{"pass": true}', true],
])("the answer of %j is %s, whatever its drafts say", (reply, pass) => {
  expect(verdictOf(reply)?.pass).toBe(pass);
});

test.each([
  'The change prints {"pass": true}\n<think>\nMy verdict: {"pass": false}',
  '{"pass": false}\nThe change prints\n</think>\n{"pass": true}',
])("the quoted tag in %j does not turn a rejection into an approval", (reply) => {
  expect(errorOf(reply)).toContain("unmatched <think> tag");
});

test("a reply in UTF-16 is named as that, in either byte order, with or without its mark", () => {
  for (const text of ["\uFEFF{pass: true}", "{pass: true}"]) {
    const bytes = Buffer.from(text, "utf16le");
    expect([errorOf(bytes.toString()), errorOf(bytes.swap16().toString())]).toEqual([
      "the reply is UTF-16; save it as UTF-8",
      "the reply is UTF-16; save it as UTF-8",
    ]);
  }
});

test("a line separator in a reason is kept, and nothing is printed", () => {
  const warn = vi.spyOn(console, "warn");
  expect(verdictOf('{pass: true,\u2028reasons: "a\u2028b\\\\\u2029"}').reasons).toEqual(["a\u2028b\\\u2029"]);
  expect(warn).not.toHaveBeenCalled();
});

test("bare takes the object alone, fenced or not", () => {
  for (const reply of ["\uFEFF{pass: true}\r\n", "```json\r\n{pass: true}\r\n```\r\n", "~~~\n{pass: true}\n~~~"]) {
    expect(verdictOf(reply, { bare: true }).pass).toBe(true);
  }
  for (const reply of [
    "The diff says {pass: true}",
    "{pass: true} {pass: true}",
    "```\n{pass: true}",
    "<think></think>{pass: true}",
  ]) {
    expect(errorOf(reply, { bare: true })).toContain("review.bare");
  }
});

test("nothing that is written around a rejection makes it an approval, or throws", () => {
  const pieces = [
    "{",
    "}",
    "[",
    "]",
    '"',
    "'",
    ":",
    ",",
    "\n",
    "//",
    "/*",
    "*/",
    "a",
    "pass",
    "\\",
    " ",
    "{a:",
    '{"pass": true}',
  ];
  const noise = fc.array(fc.constantFrom(...pieces), { maxLength: 10 }).map((parts) => parts.join(""));
  // Text that makes it a value or a comment in another object is left out: it is then no verdict at all.
  const prose = noise.filter((text) => !/:(?! true)|\/\*/.test(text));
  fc.assert(
    fc.property(prose, noise, (before, after) => verdictOf(`${before}\n{"pass": false}\n${after}`)?.pass !== true),
    { seed: 1, numRuns: 20_000 },
  );
});
