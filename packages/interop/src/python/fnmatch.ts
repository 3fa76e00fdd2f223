const STAR = Symbol("any run of characters");
type Token = typeof STAR | ((character: string) => boolean);

/** A `]` straight after the opening bracket, or after its `!`, is a member. A `[` that is never closed is literal. */
const TOKEN = /\[(?:!.|[^!])[^\]]*\]|./gsu;

/**
 * Python's `fnmatchcase`, which differs from every glob library's: `*` crosses `/` and there are no braces or escapes.
 * It is not built on a regular expression, whose time would grow exponentially with the stars.
 */
export function fnmatcher(pattern: string): (name: string) => boolean {
  const tokens = (pattern.match(TOKEN) ?? []).map(toToken);
  return (name) => matches(tokens, [...name]);
}

function toToken(text: string): Token {
  if (text === "*") return STAR;
  if (text === "?") return () => true;
  if (!text.startsWith("[") || text === "[") return (character) => character === text;
  const negated = text.startsWith("[!");
  const codeOf = (character = ""): number => character.codePointAt(0) ?? 0;
  const ranges = [...text.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)].map(([, low, high = low]) => ({
    low: codeOf(low),
    high: codeOf(high),
  }));
  return (character) =>
    negated !== ranges.some(({ low, high }) => low <= codeOf(character) && codeOf(character) <= high);
}

function matches(tokens: Token[], characters: string[]): boolean {
  let next = 0;
  let position = 0;
  // Only the latest star ever needs to take more.
  let retry: { next: number; position: number } | undefined;
  while (position < characters.length) {
    const token = tokens[next];
    next += 1;
    if (token === STAR) retry = { next, position };
    else if (token?.(characters[position] ?? "")) position += 1;
    else if (retry) {
      retry.position += 1;
      ({ next, position } = retry);
    } else return false;
  }
  return tokens.slice(next).every((token) => token === STAR);
}
