import { branched, framed, isThorough, scoped, spend } from "./context.ts";
import { guard } from "./guards.ts";
import { entriesOf, memberOf } from "./members.ts";
import type { Context, Value } from "./model.ts";
import { combine, constant, listOf, positionOf, stepsOf } from "./value.ts";

/** Walks `body` once for each row of a table that is written out, and else once for an unknown row. */
export function forEachRow(
  table: Value,
  context: Context,
  body: (row: Value, context: Context, position: Value) => Value,
): Value {
  const rows = table.rows ?? (table.isRecord ? columnOf(table, 0, context).rows : undefined);
  if (!rows?.length || !isThorough(context)) {
    const inner = scoped(framed(branched(context, guard("loop", table.key), "loop"), "turn"));
    return combine("each", [table, body(combine("row", [table]), inner, constant("position"))]);
  }
  const loop = framed(context, "loop");
  const turns = rows.map((row, index) => {
    const value = row.closure || table.steps.length === 0 ? row : { ...row, steps: stepsOf([table, row]) };
    return body(value, scoped(framed({ ...loop, via: row.node ?? context.via }, "turn")), positionOf(index));
  });
  return combine(
    "each",
    turns.filter(({ isAside }) => !isAside),
  );
}

function columnOf(table: Value, column: number, context: Context): Value {
  const rows = entriesOf(table).rows?.map((entry) => memberOf(entry, String(column), context));
  return { ...combine(`column ${column}`, [table]), rows };
}

/** The table that a call such as `Object.entries(cases)` makes of another. */
export function tableFrom(
  path: string,
  receiver: Value | undefined,
  args: Value[],
  context: Context,
): Value | undefined {
  const table = args[0] ?? receiver;
  if (!table?.rows && !table?.isRecord) return undefined;
  if (/(append|entries|items|enumerate|keys|values)\(\)$/.test(path))
    spend(context, table.rows?.length ?? table.fields?.size ?? 0);
  if (path === "append()" && table.rows) return listOf([...table.rows, ...args.slice(1)]);
  const name = /(?:^|^Object\.|^\?.*\.)(entries|items|enumerate|keys|values)\(\)$/.exec(path)?.[1];
  if (name === "keys" || name === "values") return columnOf(table, name === "keys" ? 0 : 1, context);
  if (name) return entriesOf(table);
  return context.file.dialect.sameRows.test(path) ? { ...combine(path, [table]), rows: table.rows } : undefined;
}
