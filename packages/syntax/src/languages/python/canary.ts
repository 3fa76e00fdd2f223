import { indented, pick, type Sample, type Style } from "../../canary/style.ts";
import type { Declared } from "../../tests/walk/model.ts";
import { ancestorsOf, textAt } from "../../tree.ts";

const argumentsFor = ({ sum, right, wrong, word, no, yes }: Sample): Record<string, string> => ({
  "assertListEqual, assertCountEqual, assertSequenceEqual": `[${sum}], [${wrong}]`,
  assertTupleEqual: `(${sum},), (${wrong},)`,
  assertSetEqual: `{${sum}}, {${wrong}}`,
  assertDictEqual: `{"${word}": ${sum}}, {"${word}": ${wrong}}`,
  "==, is, >, >=, assertAlmostEqual": `${sum}, ${wrong}`,
  "!=": `${sum}, ${right}`,
  "<, <=": `${wrong}, ${sum}`,
  ok: no,
  "!": yes,
  "is None": sum,
  "is not None": `{}.get("${word}")`,
  "is not": `{}.get("${word}"), None`,
  in: `${sum}, [${wrong}]`,
  "not in": `${sum}, [${right}]`,
  assertIsInstance: `${sum}, str`,
  match: `"${word}", "^${wrong}"`,
  fail: `"${word}"`,
});

const isInTestCase = ({ parent }: Declared): boolean => /Test/.test(textAt(parent?.term.node, "superclasses"));

export const canary: Style = {
  prefix: "test_",
  placeOf(model, { declared }) {
    const { node } = model.term;
    // The marks of a class would hand the new test arguments, and a mixin may be used by no class that runs.
    const isMixin = (test: Declared): boolean =>
      !!test.parent && !isInTestCase(test) && !test.parent.title.startsWith("Test");
    if (model.parent?.term.marks?.some((mark) => /parametrize|patch/.test(mark.node.text))) return undefined;
    if (isMixin(model) && [...declared.values()].some((test) => !test.isSuite && !isMixin(test))) return undefined;
    return node.parent?.type === "decorated_definition" ? node.parent : node;
  },
  failure(usage, sample, { model }) {
    const { path, name, head, operator } = usage;
    const hasMethods = isInTestCase(model) || ancestorsOf(usage.node).some((node) => node === model.parent?.term.node);
    if (path.startsWith("this.") && !hasMethods) return undefined;
    if (path === "assert()") return `assert ${sample.sum} == ${sample.wrong}`;
    if (operator === "raises")
      return `with ${head}(KeyError${name.includes("Regex") ? `, "${sample.word}"` : ""}):\n\tstr(${sample.sum})`;
    const args = pick(argumentsFor(sample), usage);
    return args && `${head.replace(/^cls\./, "self.")}(${args})`;
  },
  lastResort: ({ sum, wrong }) => `assert ${sum} == ${wrong}`,
  declare(title, failure, { model }, { parsed }) {
    const imports = parsed.downward.filter(
      ({ type, parent }) => /^import_(from_)?statement$/.test(type) && parent?.parent?.type === "function_definition",
    );
    const lines = [...new Set(imports.map(({ text }) => text.replaceAll("\r", ""))), failure];
    return `def ${title}(${model.parent ? "self" : ""}):\n${indented(lines)}`;
  },
};
