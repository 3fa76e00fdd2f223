import { lookUp } from "./context.ts";
import { follow } from "./functions.ts";
import { guard, skipOf } from "./guards.ts";
import { memberOf } from "./members.ts";
import type { Context, Guard, Value } from "./model.ts";
import { callPath, combine, listOf, primitive, unlabelled } from "./value.ts";

const argsOf = (mark: Value): Value[] => mark.links.at(-1)?.args ?? [];
export const nameOfMark = (mark: Value): string => mark.links.at(-1)?.name ?? "";
export const optionOf = (mark: Value, name: string): Value | undefined =>
  argsOf(mark).find(({ label }) => label === name)?.operands?.[0];

/** What decorators, annotations and attributes do to a test. One that is not known may do anything. */
export function guardsIn(marks: Value[], { file: { dialect } }: Context): Guard[] {
  return marks.flatMap((mark) => {
    const path = callPath(mark.links);
    if (dialect.skips.test(path)) return path === "cfg()" && argsOf(mark)[0]?.key === "test" ? [] : skipOf(mark);
    if (dialect.mocks.test(path)) return guard("mock", mark.key);
    return dialect.plainMarks.test(path) || dialect.testMarks.test(path) ? [] : guard("setting", mark.key);
  });
}

/** The error that `#[should_panic]` or `@Test(expected = …)` demands. */
export function expectedBy(marks: Value[]): Value[] | undefined {
  const panics = marks.find((mark) => nameOfMark(mark) === "should_panic");
  if (panics) return argsOf(panics);
  const expected = marks.flatMap((mark) => (nameOfMark(mark) === "Test" && optionOf(mark, "expected")) || []);
  return expected.length > 0 ? expected : undefined;
}

export interface Table {
  /** The parameters that its columns fill. With none, they are filled in order. */
  names?: string[];
  rows: Value;
}

const itemsOf = (value: Value): Value[] => value.rows ?? [value];

function csvRows(source: Value): Value[] {
  const lines = (source.text ?? source.key).split("\n").filter((line) => line.trim() !== "");
  return lines.map((line) => ({
    ...listOf(line.split(/[,|]/).map((cell) => primitive(cell.trim()))),
    node: source.node,
  }));
}

/** `pytest.param(1, 2, id="x")` is the row `(1, 2)`, unless it has marks. */
function plainRow(row: Value, width: number): Value {
  const isParam = callPath(row.links) === "pytest.param()";
  const cells = argsOf(row).filter(({ label }) => label !== "id");
  if (!isParam) return width === 1 ? { ...listOf([row]), node: row.node } : row;
  return cells.some(({ label }) => label) ? row : { ...listOf(cells), node: row.node };
}

function parametrized(mark: Value): Table[] {
  const [first, second] = argsOf(mark).map(unlabelled);
  if (!first || !second) return [];
  const names = itemsOf(first).flatMap(({ text = "" }) =>
    text
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean),
  );
  return [{ names, rows: { ...second, rows: second.rows?.map((row) => plainRow(row, names.length)) } }];
}

function rowsOf(mark: Value, title: string, context: Context): Value[] | undefined {
  const name = nameOfMark(mark);
  const data = argsOf(mark).filter(({ label }) => !/^(delimiter|name)/.test(label ?? ""));
  const items = data.map(unlabelled).flatMap(itemsOf);
  if (/^(case|test_case)$/.test(name)) return [{ ...listOf(data), node: mark.node }];
  if (name === "CsvSource") return items.flatMap(csvRows);
  if (name === "ValueSource") return items.map((item) => plainRow(item, 1));
  if (name !== "MethodSource") return name.endsWith("Source") ? [mark] : undefined;
  return (items.length > 0 ? items : [primitive(title)]).flatMap((item) => {
    const closure = lookUp(`${item.text}/0`, context)?.closure;
    const rows = closure ? follow(closure, [], context) : combine("rows", [item]);
    return itemsOf(rows).map((row) => (row.rows ? row : plainRow(row, 1)));
  });
}

export function tablesIn(marks: Value[], title: string, context: Context): Table[] {
  const rows = marks.flatMap((mark) => rowsOf(mark, title, context) ?? []);
  const tables = marks.filter((mark) => nameOfMark(mark) === "parametrize").flatMap(parametrized);
  return rows.length > 0 ? [...tables, { rows: listOf(rows) }] : tables;
}

export function cellOf(table: Table, row: Value, name: string, index: number, context: Context): Value | undefined {
  const column = table.names?.indexOf(name) ?? index;
  return column < 0 ? undefined : memberOf(row, String(column), context);
}
