import { type Edit, negated, preceded, type Run, shortCircuited, type Table } from "../../mutants/table.ts";
import { NEVER, type Node } from "../../tree.ts";

function zeroOf(type: string): string {
  if (/^(u?int\d*|uintptr|float\d+|byte|rune)$/.test(type)) return "0";
  if (/^(\*|\[\]|map\[|chan\b|<-|func\b|interface\b|(error|any)$)/.test(type)) return "nil";
  if (type === "string") return '""';
  return type === "bool" ? "false" : `*new(${type})`;
}

function resultsOf(result: Node | undefined): string[] {
  if (result?.type !== "parameter_list") return result ? [result.text] : [];
  return result.parts.flatMap((declaration) => {
    const names = declaration.parts.filter((part) => part.field === "name").length;
    return Array<string>(names || 1).fill(declaration.get("type")?.text ?? "");
  });
}

function returned(body: Run): Edit {
  const statement = `return ${resultsOf(body.first.scope?.get("result")).map(zeroOf).join(", ")}`.trim();
  return preceded(body, `if true { ${statement} };`, statement);
}

export const table: Table = {
  binders: [
    "parameter_declaration.name",
    "variadic_parameter_declaration.name",
    "short_var_declaration.left",
    "var_spec.name",
    "const_spec.name",
    "range_clause.left",
    "type_switch_statement.alias",
  ],
  prints: /^(fmt\.Print\w*\(|fmt\.Fprint\w*\(os\.Stderr|print(ln)?\()/,
  platform: /\bruntime\.(GOOS|GOARCH|Version)\b/,
  trivial: /^(return( (0|0\.0|""|nil|false|[\w.]+\{\}),?)*|break|panic\("(not |un)implemented"\))$/,
  preamble: NEVER,
  exempts: () => false,
  emptied: (_, body) => returned(body),
  removed: (arm, body) => (arm.kind === "if" ? shortCircuited(arm) : returned(body)),
  negated,
  narrows: NEVER,
  // `go test` runs vet, which refuses the `a != 1 || a != 2` that a changed connective often makes.
  connectives: {},
  nothing: undefined,
};
