import {
  CONNECTIVES,
  type Edit,
  negated,
  preceded,
  type Run,
  shortCircuited,
  type Table,
} from "../../mutants/table.ts";
import { NEVER, type Node } from "../../tree.ts";
import { isTestItem } from "./tests.ts";

const DEFAULTS: [RegExp, string][] = [
  [/^\(\)$/, "()"],
  [/^bool$/, "false"],
  [/^[iu](\d+|size)$/, "0"],
  [/^f\d+$/, "0.0"],
  [/^char$/, "'\\0'"],
  [/^&('\w+ )?str$/, '""'],
  [/^&('\w+ )?\[[^;]*\]$/, "&[]"],
  [/^(\w+::)*Option</, "None"],
  [/^(\w+::)*fmt::Result$/, "Ok(())"],
  [/^(\w+::)*Ordering$/, "std::cmp::Ordering::Equal"],
  [/^(\w+::)*(String|PathBuf|Duration|Vec|VecDeque|(Hash|BTree)(Map|Set))(<|$)/, "Default::default()"],
];
const MAX_TYPE_DEPTH = 4;

function defaultOf(type: Node | undefined, depth = 0): string | undefined {
  if (!type || depth > MAX_TYPE_DEPTH) return undefined;
  if (type.type === "tuple_type") {
    const values = type.parts.map((part) => defaultOf(part, depth + 1));
    return values.includes(undefined) ? undefined : `(${values.join(", ")},)`;
  }
  if (!/^(\w+::)*Result</.test(type.brief)) return DEFAULTS.find(([name]) => name.test(type.brief))?.[1];
  const value = defaultOf(type.get("type_arguments")?.parts[0], depth + 1);
  return value && `Ok(${value})`;
}

/** Where no value of the type is known, a panic still shows whether any test gets here. */
function returned(body: Run): Edit {
  const type = body.first.scope?.get("return_type");
  const value = !type && body.first.scope?.type === "function_item" ? "" : defaultOf(type);
  const statement = value === undefined ? "panic!()" : `return ${value}`.trim();
  return preceded(body, `if true { ${statement}; }`, statement);
}

export const table: Table = {
  binders: [
    "parameter.pattern",
    "let_declaration.pattern",
    "let_condition.pattern",
    "for_expression.pattern",
    "match_arm.pattern",
    "closure_parameters",
    "const_item.name",
  ],
  prints: /^(\w+::)?(e?print(ln)?|dbg|trace|debug|info|warn|error|log)!/,
  platform: /\bcfg!\(|\bconsts::(OS|ARCH|FAMILY)\b|_feature_detected!/,
  trivial:
    /^(return ?)?(\(\)|false|0|0\.0|""|None|Ok\((\(\)|None|0|false)\)|(Default::default|(String|Vec|HashMap)::new)\(\)|vec!\[\]|(todo|unimplemented|unreachable)!\(.*\))?;?$/,
  exempts: (node) => isTestItem(node) || /^#\[cfg\((not\(|any\()?(windows|target_)/.test(node.previous?.brief ?? ""),
  preamble: NEVER,
  emptied: (_, body) => returned(body),
  removed: (arm, body) =>
    arm.kind === "if" && !arm.tests[0]?.type.startsWith("let_") ? shortCircuited(arm) : returned(body),
  negated,
  narrows: NEVER,
  connectives: CONNECTIVES,
  nothing: undefined,
};
