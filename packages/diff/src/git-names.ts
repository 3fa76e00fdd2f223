import { assertInsideTree, withoutPrefix } from "./paths.ts";
import { quotedLength, STRAY_CR, unquote } from "./quoting.ts";
import { Refusal } from "./refusal.ts";

type Pair = [string, string];

export interface GitNames {
  /** With their prefixes, as `---` and `+++` must repeat them. */
  written: Pair;
  names: Pair;
  prefixed: boolean;
}

/**
 * Reads what follows `diff --git `. Spaces are not quoted there, so the line is split where it makes sense: where
 * both halves name one file or, for a rename or a copy, the two files of `moved`.
 */
export function readGitNames(text: string, moved: Pair | undefined, offset: number): GitNames {
  if (text.includes("\r")) throw new Refusal(offset, STRAY_CR);
  const fits = (from: string, to: string): boolean => (moved ? from === moved[0] && to === moved[1] : from === to);
  for (const space of splitsOf(text, moved, offset)) {
    if (text[space] !== " ") continue;
    const written: Pair = [unquote(text.slice(0, space), offset), unquote(text.slice(space + 1), offset)];
    const prefixed = !fits(...written);
    const [from, to] = prefixed ? written.map(withoutPrefix) : written;
    if (from === undefined || to === undefined || !fits(from, to)) continue;
    for (const name of written) assertInsideTree(name, offset);
    return { written, names: [from, to], prefixed };
  }
  throw new Refusal(offset, mismatchIn(text, moved));
}

function mismatchIn(text: string, moved: Pair | undefined): string {
  if (text.endsWith(" ")) return "this line ends in a space, which would be part of a name; was the diff padded?";
  if (moved) return "diff --git disagrees with the rename or copy lines";
  return "diff --git must name one file twice, with a prefix of one folder or none, unless it is renamed or copied";
}

function splitsOf(text: string, moved: Pair | undefined, offset: number): number[] {
  if (text.startsWith('"')) return [quotedLength(text, offset)];
  if (text.endsWith('"')) return [text.indexOf(' "')];
  const prefixLength = text.indexOf("/") + 1;
  if (moved) return [moved[0].length, prefixLength + moved[0].length];
  return [Math.floor(text.length / 2), splitAfterPrefixes(text, prefixLength)];
}

/** The one space that leaves names of equal length after both prefixes. */
function splitAfterPrefixes(text: string, prefixLength: number): number {
  let slash = 0;
  for (let space = text.indexOf(" ", prefixLength); space >= 0; space = text.indexOf(" ", space + 1)) {
    if (slash < space) slash = text.indexOf("/", space);
    if (slash < 0) break;
    if (space - prefixLength === text.length - slash - 1) return space;
  }
  return -1;
}
