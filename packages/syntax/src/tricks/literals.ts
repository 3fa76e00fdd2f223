/** A string, or a number, or a name, or a bracket. A quote that does not close on its line is passed over. */
const TOKEN =
  /"(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}'|`[^`]{0,500}`|(?<![\w)\]] ?)-?\d[\w.]*|\d[\w.]*|[\w$][\w$.]*!?|\/\/.*|# .*|[()]/g;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

/** One spelling for every way to write a value: `0x4B0`, `1_200L` and `1.2e3` give `1200`, and `'a'` gives `"a"`. */
export function literalOf(text: string): string | undefined {
  const quoted = /^[a-zA-Z]{0,2}#*("""|'''|["'`])(.*)\1#*$/s.exec(text)?.[2];
  if (quoted !== undefined) return JSON.stringify(withoutEscapes(quoted));
  const [, sign, digits] = /^(-?)(0x[\da-f]+|0[ob]\d+|\d*\.?\d*(?:e[-+]?\d+)?)(?:[nlfd]|[iuf](?:\d+|size))?$/i.exec(
    text.replaceAll("_", ""),
  ) ?? ["", "", ""];
  return digits && Number.isFinite(Number(digits)) ? String(Number(digits) * (sign ? -1 : 1)) : undefined;
}

function withoutEscapes(text: string): string {
  return text.replace(/\\(?:x([\da-f]{2})|u([\da-f]{4})|(.))/gi, (_, byte?: string, unit?: string, plain = "") => {
    const code = byte ?? unit;
    return code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[plain] ?? plain);
  });
}

export function literalsIn(text: string): string[] {
  return (text.match(TOKEN) ?? []).flatMap((token) => literalOf(token) ?? []);
}

export interface TestValues {
  /** What the tests pass to the code, directly or by way of a variable or a table. */
  inputs: Set<string>;
  all: Set<string>;
}

/** A call that belongs to the test and not to the code. It takes titles, messages and expected values. */
const TEST_CALL =
  /(^|\.)(assert\w*!?|expect|test|it|describe|specify|to(Be|Equal|StrictEqual|Have|Match|Contain|Throw)\w*|(not)?(deep|strict)*equals?|eql?|same|is(EqualTo)?|approx|raises|DisplayName)$|^(assert|require|t)\./i;

/** Reads tokens and not a tree, since a test's text is a fragment, and Rust's macros are only tokens anyway. */
export function valuesIn(tests: string[]): TestValues {
  const values: TestValues = { inputs: new Set(), all: new Set() };
  for (const test of tests) {
    const inTestCall: boolean[] = [];
    let callee = "";
    for (const token of test.match(TOKEN) ?? []) {
      const literal = literalOf(token);
      if (token === "(") inTestCall.push(TEST_CALL.test(callee.slice(0, 100)));
      if (token === ")") inTestCall.pop();
      if (literal) values.all.add(literal);
      if (literal && !inTestCall.at(-1)) values.inputs.add(literal);
      callee = token;
    }
  }
  return values;
}
