import { InputError, messageOf } from "./errors.ts";
import { LIMITS } from "./limits.ts";

/**
 * JSON from outside. A repeated key is refused, since `JSON.parse` keeps the last: `{"pass": false, "pass": true}`
 * would turn a rejection into an approval. Throws InputError.
 */
export function parseJson(text: string, what: string): unknown {
  try {
    assertUnambiguous(text);
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${what}: ${messageOf(error)}`, { cause: error });
  }
}

function assertUnambiguous(text: string): void {
  const open: Set<string>[] = [];
  const token = /["{}[\]:]/g;
  let lastString = "";
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [character] = match;
    if (character === '"') {
      token.lastIndex = endOfString(text, match.index);
      lastString = text.slice(match.index, token.lastIndex);
    } else if (character === ":") {
      const key = lastString.includes("\\") ? JSON.stringify(JSON.parse(lastString)) : lastString;
      if (open.at(-1)?.has(key)) throw new Error(`the key ${key.slice(0, 100)} occurs twice in one object`);
      open.at(-1)?.add(key);
    } else if (character === "}" || character === "]") {
      open.pop();
    } else if (open.push(new Set()) > LIMITS.nesting) {
      throw new Error(`nested more than ${LIMITS.nesting} levels deep`);
    }
  }
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes += 1;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}
