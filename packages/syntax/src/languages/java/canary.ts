import { indented, pick, type Sample, type Style } from "../../canary/style.ts";

const argumentsFor = ({ sum, right, wrong, word, no, yes }: Sample): Record<string, (string | number)[]> => ({
  equals: [sum, wrong],
  differs: [sum, right],
  "==": [`"${word}"`, `"${wrong}"`],
  ok: [no],
  "!": [yes],
  "=== null": [`"${word}"`],
  "!== null": ["(Object) null"],
  assertArrayEquals: [`new int[] {${wrong}}`, `new int[] {${sum}}`],
  assertThrows: ["IllegalStateException.class", `() -> String.valueOf(${sum})`],
  assertThat: [sum, `org.hamcrest.CoreMatchers.is(${wrong})`],
  "contains, startsWith, endsWith": [`"${word}"`, `"-${wrong}"`],
  fail: [`"${word}"`],
});

export const canary: Style = {
  prefix: "",
  placeOf: ({ term }) => term.node,
  failure(usage, sample) {
    const [subject, ...rest] = pick(argumentsFor(sample), usage) ?? [];
    if (usage.path === "assert()") return `assert ${sample.no};`;
    if (subject === undefined) return undefined;
    if (usage.path.startsWith("assertThat().")) return `${usage.head}(${subject}).${usage.name}(${rest.join(", ")});`;
    return usage.path === `${usage.name}()` ? `${usage.head}(${[subject, ...rest].join(", ")});` : undefined;
  },
  lastResort: ({ sum, wrong }) => `throw new AssertionError((${sum}) + " is not ${wrong}");`,
  declare(title, failure, _, { parsed }) {
    const annotation = parsed.downward.find(
      ({ type, text }) => type.endsWith("annotation") && /^@([\w.]+\.)?Test\b/.test(text),
    );
    return `${annotation?.text.replace(/\s*\(.*/s, "") ?? "@org.junit.jupiter.api.Test"}\npublic void ${title}() {\n${indented([failure])}\n}`;
  },
};
