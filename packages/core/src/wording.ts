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

/** The first few paths or texts. One that holds anything unusual is quoted, so that it cannot pass for part of the message. */
export function named(names: readonly string[]): string {
  const shown = names.slice(0, 2 * NAMES_SHOWN).map((name) => {
    const start = name.length > NAME_CHARS ? `${name.slice(0, NAME_CHARS)}…` : name;
    return /^[\w./@+-]+$/.test(start) ? start : JSON.stringify(start);
  });
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}

/** One word of a POSIX shell, whatever the text holds. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
