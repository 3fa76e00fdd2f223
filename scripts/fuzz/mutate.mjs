export const MAX_BYTES = 256 * 1024;

const ODD = [
  ..."\n\r\0\t \"'\\/{}[]<>#:.,-+@&;😀é\u2028\ufeff",
  "\r\n",
  "../",
  "\x1b[0m",
  "\\u0000",
  "\\ud83d",
  "__proto__",
];
const NUMBERS = ["0", "1", "2", "-1", "1.5", "1e999", "4294967296", "9".repeat(30)];

export const below = (limit) => Math.floor(Math.random() * limit);
export const pick = (items) => items[below(items.length)];
/** Mostly small. */
const size = (limit) => 1 + below(1 + below(1 + below(limit)));
const asBytes = (text) => Buffer.from(text).toString("latin1");

/** A random stretch of the text: whole lines, one word or number, or any few bytes. */
function stretchOf(text) {
  const at = below(text.length + 1);
  const kind = below(3);
  if (kind === 0) return [at, Math.min(text.length, at + size(64))];
  if (kind === 1) {
    const { index = 0, 0: word = "" } = /\w+/.exec(text.slice(at)) ?? {};
    return [at + index, at + index + word.length];
  }
  let end = at;
  for (let lines = size(12); lines > 0; lines--) end = text.indexOf("\n", end) + 1 || text.length;
  return [text.lastIndexOf("\n", at - 1) + 1, end];
}

/** A few edits to one input of the corpus. Inputs are Latin-1 texts, so that a character is a byte. */
export function mutate(corpus, words) {
  let text = pick(corpus);
  for (let edits = size(8); edits > 0; edits--) {
    const [start, end] = stretchOf(text);
    const other = pick([text, pick(corpus)]);
    const piece = pick([
      () => "",
      () => String.fromCharCode(below(256)),
      () => asBytes(pick(ODD)),
      () => pick(NUMBERS),
      () => asBytes(pick(words)),
      () => other.slice(...stretchOf(other)),
    ])();
    text = text.slice(0, start) + piece + text.slice(pick([start, end]));
  }
  return text.slice(0, MAX_BYTES);
}

/** Repeats a stretch many times, to find work that grows faster than the input. */
export function inflate(text) {
  const [start, end] = stretchOf(text);
  const piece = pick([text.slice(start, end), text.slice(start, start + size(4)), asBytes(pick(ODD))]) || " ";
  const times = Math.floor((MAX_BYTES - text.length) / piece.length / pick([1, 8, 128]));
  return text.slice(0, start) + piece.repeat(times) + text.slice(start);
}
