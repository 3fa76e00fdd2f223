import { indented, pick, type Sample, type Style } from "../../canary/style.ts";
import { textAt } from "../../tree.ts";

const argumentsFor = ({ sum, right, wrong, no, yes }: Sample): Record<string, string> => ({
  "==": `${wrong}, ${sum}`,
  "!=": `${right}, ${sum}`,
  ok: no,
  "!": yes,
  "Nil, Empty, Zero": sum,

  "NotNil, NotEmpty, Error": "nil",
  Len: `[]int{${sum}}, 2`,
  "Contains, ElementsMatch": `[]int{${sum}}, []int{${wrong}}`,
});

function failing(method: string, { sum, wrong }: Sample): string {
  const args = method.startsWith("Fail")
    ? ""
    : method.endsWith("f")
      ? `"got %d, want %d", got, ${wrong}`
      : '"got", got';
  return `if got := ${sum}; got != ${wrong} {\n\tt.${method}(${args})\n}`;
}

export const canary: Style = {
  prefix: "Test_",
  placeOf: ({ term: { node } }, { parsed }) =>
    node.type === "function_declaration" && textAt(node, "parameters").includes("*testing.T")
      ? parsed.root.children.findLast(({ isNamed }) => isNamed)
      : undefined,
  failure(usage, sample) {
    if (usage.path.startsWith("t.")) return failing(usage.name, sample);
    const [, library, instance] = /^(assert|require)(\.New\(\))?\.\w+[^f]\(\)$/.exec(usage.path) ?? [];
    const args = library && pick(argumentsFor(sample), usage);
    return (
      args &&
      (instance
        ? `${library}.New(t).${usage.name}(${args})`
        : `${usage.head.includes(".") ? usage.head : `${library}.${usage.name}`}(t, ${args})`)
    );
  },
  lastResort: (sample) => failing("Fatalf", sample),
  declare: (title, failure) => `func ${title}(t *testing.T) {\n${indented([failure])}\n}`,
};
