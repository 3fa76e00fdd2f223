const MASK = "***";
/** So much of a secret's start or end gives it away as that secret, where an excerpt has cut off the rest. */
const PART_CHARS = 12;

/** Hides these secrets in a text, also where only the start or the end of one is left. */
export function maskFor(secrets: Iterable<string>): (text: string) => string {
  const byStart = new Map<string, string[]>();
  const byEnd = new Map<string, string[]>();
  for (const secret of new Set(secrets)) {
    if (secret === "") continue;
    byStart.set(secret.slice(0, PART_CHARS), [...(byStart.get(secret.slice(0, PART_CHARS)) ?? []), secret]);
    byEnd.set(secret.slice(-PART_CHARS), [...(byEnd.get(secret.slice(-PART_CHARS)) ?? []), secret]);
  }
  if (byStart.size === 0) return (text) => text;
  const parts = [...new Set([...byStart.keys(), ...byEnd.keys()])].sort((a, b) => b.length - a.length);
  const anyPart = new RegExp(parts.map((part) => part.replace(/[^\w]/g, "\\$&")).join("|"), "g");

  return (text) => {
    let [result, copied] = ["", 0];
    anyPart.lastIndex = 0;
    for (let match = anyPart.exec(text); match; match = anyPart.exec(text)) {
      const [part, at] = [match[0], match.index];
      const after = (byStart.get(part) ?? []).map((secret) => sharedRun(text, at, secret, 0, 1));
      const before = (byEnd.get(part) ?? []).map((secret) =>
        sharedRun(text, at + part.length - 1, secret, secret.length - 1, -1),
      );
      const start = at + part.length - Math.max(part.length, ...before);
      result += text.slice(copied, Math.max(copied, start)) + MASK;
      copied = at + Math.max(part.length, ...after);
      anyPart.lastIndex = copied;
    }
    return result + text.slice(copied);
  };
}

/** For how many characters the text and the secret agree, going in one direction. */
function sharedRun(text: string, inText: number, secret: string, inSecret: number, step: 1 | -1): number {
  let length = 0;
  while (length < secret.length && text[inText + length * step] === secret[inSecret + length * step]) length += 1;
  return length;
}
