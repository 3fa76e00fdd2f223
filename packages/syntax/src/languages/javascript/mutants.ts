import { CONNECTIVES, type Edit, forced, negated, type Run, replaced, type Table } from "../../mutants/table.ts";
import { NEVER } from "../../tree.ts";

/** False, though neither the compiler nor a linter can tell. */
const UNTRUE = "Math.PI < 0";

/** TypeScript takes this call for a dead end, so types narrow as they did, while the program runs on. */
const DEAD_END = "const vetoSkip: () => never = Object as never; vetoSkip();";

const NARROWS =
  /\b(typeof|instanceof|in|undefined|null|isArray)\b|\?\.|(^|[&|] )!?[\w.]+( [&|]|$)|\.(kind|type) [!=]==/;

function skipped(body: Run, otherwise: string, to: string): Edit {
  const rest = otherwise && ` else { ${otherwise} }`;
  return replaced(body, `{ if (${UNTRUE}) { ${body.first.through(body.last)} }${rest} }`, to);
}

function blanked(body: Run, nothing: string): Edit {
  return replaced(body, `(${UNTRUE} ? ${body.first.text} : ${nothing})`, "undefined");
}

function tableOf(deadEnd: string, nothing: string): Table {
  return {
    binders: [
      "variable_declarator.name",
      "formal_parameters",
      "arrow_function.parameter",
      "catch_clause.parameter",
      "for_in_statement.left",
    ],
    prints: /^(console\.\w+|debug(log)?|log|process\.(emitWarning|stderr\.write))\(/,
    platform:
      /\bprocess\.(platform|arch|versions?)\b|\bos\.(platform|type)\(|\b(is_?(win(dows|32)?|mac(os)?|linux|browser|node|deno|bun))\b|\brequire\.main\b|\bimport\.meta\.(main|url ===)|\bmodule\.parent\b|\btypeof (window|document|self|global(This)?|process|module|exports|define|require|navigator|Deno|Bun|Buffer|Symbol|BigInt|TextEncoder|TextDecoder)\b/i,
    trivial:
      /^((return ?)?(undefined|null|false|void 0)?|break|throw new \w*Error\(.*(not implemented|abstract|override).*\));?$/i,
    preamble: /^(super\(|["']use \w+["'])/,
    exempts: () => false,
    emptied: (fn, body) =>
      fn.get("body")?.type === "statement_block" ? skipped(body, deadEnd, "(empty body)") : blanked(body, nothing),
    removed(arm, body) {
      if (arm.kind === "case") return skipped(body, `${deadEnd} break;`, "(does nothing)");
      if (arm.kind !== "if" && !arm.ternary) return skipped(body, deadEnd, "(does nothing)");
      // A changed condition would no longer narrow the types of the other arm.
      if (deadEnd) return arm.ternary ? blanked(body, nothing) : skipped(body, deadEnd, "(does nothing)");
      return forced(
        arm,
        (condition) => `${UNTRUE} && (${condition})`,
        (condition) => `Math.PI > 0 || (${condition})`,
      );
    },
    negated,
    narrows: deadEnd ? NARROWS : NEVER,
    connectives: CONNECTIVES,
    nothing: deadEnd ? undefined : nothing,
  };
}

export const javascript = tableOf("", "undefined");
export const typescript = tableOf(DEAD_END, "(undefined as never)");
