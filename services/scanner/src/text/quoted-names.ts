const QUOTED = /(?<![\p{L}\d])(?:"[^"]+"|'[^']+'|`[^`]+`|“[^”]+”|‘[^’]+’)(?![\p{L}\d])/gu;
/** What is quoted after these is the fault itself. */
const CAUSE = /\b(?:err|error|exception|code|reason|cause|message|msg|status|with|because|said)["']?[\s:=(]*$/i;
const NAME_WORDS = 4;

/** Puts `mark` in place of each name in quotes. A quoted message and the keys of JSON stay. */
export function withoutQuotedNames(text: string, mark: string): string {
  if (!/["'`“‘]/.test(text)) return text;
  return text.replace(QUOTED, (quoted, index: number) => {
    const [open, inner, close] = [quoted[0], quoted.slice(1, -1), quoted.at(-1)];
    const before = text.slice(Math.max(0, index - 20), index);
    const after = text.slice(index + quoted.length);
    const words = inner.split(" ").length;
    const isKey = /[{,]\s*$/.test(before) && after.startsWith(":");
    // In `KeyError: 'id'` the word before the colon is a type, which CAUSE does not match.
    const isMessage = words > NAME_WORDS || CAUSE.test(before) || (words > 1 && /(?:^|[:=]\s*)$/.test(before));
    const isName = !isKey && !isMessage && quoted !== text;
    return open + (isName ? mark : withoutQuotedNames(inner, mark)) + close;
  });
}
