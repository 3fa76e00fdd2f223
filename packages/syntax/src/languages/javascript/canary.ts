import { indented, pick, type Sample, type Style } from "../../canary/style.ts";
import type { Declared, File } from "../../tests/walk/model.ts";
import { ancestorsOf, field, type Node, named, textAt } from "../../tree.ts";
import { specifierAt } from "./tests.ts";

const argumentsFor = ({ sum, right, wrong, word, no, yes }: Sample): Record<string, (string | number)[]> => ({
  "==, toBeCloseTo, >, >=": [sum, wrong],
  "!=, differs, <": [sum, right],
  "ok, === true": [no],
  "!, === false": [yes],
  "=== null, === undefined, toBeNaN": [sum],
  "!== undefined": [`[${right}][1]`],
  "include, toContainEqual": [`[${sum}]`, wrong],
  length: [`[${sum}]`, 2],
  "toMatchObject, has, hasStrict, like, partialDeepStrictEqual": [`{ total: ${sum} }`, `{ total: ${wrong} }`],
  instanceof: [`[${sum}]`, "Map"],
  throws: [`() => ${sum}`],
  rejects: [`async () => ${sum}`],
  doesNotThrow: [`() => JSON.parse("${word}{")`],
  ifError: [`new Error("${word}")`],
  match: [`"${word}"`, `/^${wrong}/`],
  doesNotMatch: [`"${word}"`, `/${word}/`],
  fail: [`"${word}"`],
});

/** The parameter through which the model gets its runner's context, with its type. */
function contextOf({ body, term }: Declared): { name: string; declaration: string } {
  const first = field(body?.node, "parameter") ?? named(field(body?.node, "parameters"))[0];
  const name = /^[\w$]+/.exec(first?.text ?? "")?.[0];
  const isRow = /\.(each|for)\b/.test(textAt(term.node, "function"));
  return name && first && !isRow ? { name, declaration: first.text } : { name: "t", declaration: "t" };
}

const isInFunction = (node: Node): boolean => ancestorsOf(node).some(({ type }) => /function|method/.test(type));

/** What tests load in their bodies: the code under test, and the function that `failure` starts with. */
function lazyLoads(failure: string, { parsed }: File): string[] {
  const root = /^(?:await )?(\w+)/.exec(failure)?.[1] ?? "";
  const calls = parsed.downward.filter(
    (node) => /^(require|import)$/.test(textAt(node, "function")) && isInFunction(node),
  );
  const modules = calls.filter((call) => /^.\./.test(specifierAt(call)?.text ?? ""));
  const declarators = calls.flatMap(
    (call) => ancestorsOf(call).findLast(({ type }) => /declarator|statement/.test(type)) ?? [],
  );
  const own = declarators.find((node) => textAt(node, "name").split(/\W+/).includes(root));
  const loads = modules.map(({ text }) => `${text.startsWith("import") ? "await " : ""}${text};`);
  return [...new Set(loads), ...(own ? [`const ${own.text};`] : [])];
}

export const canary: Style = {
  prefix: "",
  /** The statement of the innermost suite that runs just once, whatever loops or conditions lie below it. */
  placeOf(model, { declared }) {
    const path = [...ancestorsOf(model.term.node), model.term.node];
    const isPlain = (node: Node): boolean =>
      declared.get(node)?.isSuite
        ? /^[\w.]+$/.test(textAt(node, "function"))
        : /^(program|statement_block|expression_statement|await_expression|arguments|arrow_function|function_expression)$/.test(
            node.type,
          );
    const end = path.findIndex((node) => !isPlain(node));
    return path.slice(0, end + 1).findLast(({ parent }) => /^(program|statement_block)$/.test(parent?.type ?? ""));
  },
  failure(usage, sample, { model }) {
    const [subject, ...rest] = pick(argumentsFor(sample), usage) ?? [];
    const [, start = "", chain] = /^([\w.]+)\(\)((?:\.\w+)+(?:\(\))?)?$/.exec(usage.path) ?? [];
    if (subject === undefined || !start || /\.(not|resolves|rejects|eventually)\b/.test(chain ?? "")) return undefined;
    if (chain && !start.endsWith("expect")) return undefined;
    const isOfContext = start.startsWith("t.");
    const head = isOfContext
      ? contextOf(model).name + start.slice(1)
      : usage.head === "require"
        ? textAt(usage.node, "function")
        : usage.head;
    if (chain) return `${head}(${subject})${chain.replace("()", `(${rest.join(", ")})`)};`;
    return `${usage.operator === "rejects" ? "await " : ""}${head}(${[subject, ...rest].join(", ")});`;
  },
  lastResort: ({ sum, wrong }) => `throw new Error(\`\${${sum}} is not ${wrong}\`);`,
  declare(title, failure, { model }, file) {
    const { name, declaration } = contextOf(model);
    const callee = /^[\w$]+(\.(test|it|serial)\b)?/.exec(model.term.node.text)?.[0];
    const imports = file.parsed.downward.flatMap(file.dialect.importsAt);
    const mustEnd = imports.some((it) => /^tape?$/.test(it)) || model.term.node.text.includes(` ${name}.end()`);
    const lines = [...lazyLoads(failure, file), failure, ...(mustEnd ? [`${name}.end();`] : [])];
    const parameter =
      mustEnd || new RegExp(`^(await )?${name.replaceAll("$", "\\$")}\\.`).test(failure) ? declaration : "";
    const isAsync = lines.some((line) => /\bawait /.test(line));
    return `${callee}("${title}", ${isAsync ? "async " : ""}(${parameter}) => {\n${indented(lines)}\n});`;
  },
};
