const NAMES_SHOWN = 5;
const NAME_CHARS = 200;

/** "1 test passes", "2 tests pass": `one` and `many` are what follows the number. */
export function counted(count: number, one: string, many: string): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** The first few names, sorted, so that a replay says the same whatever order things ran in. */
export function listed(names: string[]): string {
  const shown = names.toSorted().slice(0, NAMES_SHOWN);
  const rest = names.length - shown.length;
  return shown.map((name) => clipped(name, NAME_CHARS)).join("; ") + (rest > 0 ? `; and ${rest} more` : "");
}

/** The start of a text, on one line. It is a copy, since a slice would keep a whole report in memory. */
export function clipped(text: string, maxChars: number): string {
  const line = text
    .slice(0, 4 * maxChars)
    .replace(/\s+/g, " ")
    .trim();
  return Buffer.from(line.length > maxChars ? `${line.slice(0, maxChars - 1)}…` : line).toString();
}
