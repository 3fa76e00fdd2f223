// A finding's id is a hash of its signature, so a change here needs a migration of the scanner's state.
import { withoutQuotedNames } from "./quoted-names.ts";
import { looksRandom } from "./redact.ts";
import { statusesIn } from "./statuses.ts";

/** One mark for all that varies, since a short hash is sometimes all digits and a count is sometimes a list. */
const MARK = "<*>";
const SIGNATURE_LENGTH = 200;
const SYMPTOM_LENGTH = 200;

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}";
const DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}";

const VARIABLE = new RegExp(
  [
    // What redaction took out, here or in another scanner, and the marks of other scanners.
    String.raw`\[redacted\]|<(?:\*|n|hex|path|redacted[a-z-]*)>`,
    String.raw`(?:/private)?(?:/var/folders|(?:/var)?/tmp|/dev/shm|/run/user|/_temp|\\[Tt]e?mp)[/\\][^\s'"\x60,;:)\]]*`,
    String.raw`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b`,
    String.raw`\b(?:${DAY},? )?(?:\d\d?[ /-]${MONTH}\b|${MONTH}(?= +\d))|(?<=\d ?)[AP]M\b`,
    String.raw`(?<=(?:\b|_)(?:id|ID)=|[a-z]Id=)[^\s,;)&]+`,
  ].join("|"),
  "g",
);
const WORD = /[\w-]+/g;
/** As in `task_8f3a` and `worker-7`: the words in front say what the id is of. */
const LABEL = /^(?:(?![a-f]{4,}[_-])[a-z]{2,}[_-])*/;
const NEIGHBOURS = /<\*>(?:[\s.,:/+]{0,3}<\*>)+/g;

interface Particulars {
  /** In a test's title, a quoted name tells two tests apart. */
  keepsNames?: boolean;
  /** An HTTP status that the source gives beside the text. */
  status?: string | undefined;
}

/** Redacted text, with whatever differs between two sightings of one fault taken out. */
export function signatureOf(redacted: string, { keepsNames, status }: Particulars = {}): string {
  const spaced = redacted.normalize().replace(/[^\S ]/g, " ");
  const named = keepsNames ? spaced : withoutQuotedNames(spaced, MARK);
  const text = status && statusesIn(named).length === 0 ? `HTTP ${status}: ${named}` : named;
  let signature = "";
  let from = 0;
  for (const at of statusesIn(text)) {
    signature += marked(text.slice(from, at)) + text.slice(at, at + 3);
    from = at + 3;
  }
  return (signature + marked(text.slice(from))).replace(/\s+/g, " ").trim().slice(0, SIGNATURE_LENGTH);
}

/** The longest stretch of the text's first line that holds nothing variable, and so is printed each time. */
export function symptomOf(text: string): string | undefined {
  const [line = ""] = marked(withoutQuotedNames(text, MARK)).split(/ ⏎ |…$/);
  const stretches = line.split(MARK).map((stretch) => stretch.replace(/^[\s\p{P}]+|[\s\p{P}=]+$/gu, ""));
  const longest = stretches.reduce((best, stretch) => (stretch.length > best.length ? stretch : best));
  return /\p{L}/u.test(longest) ? longest.slice(0, SYMPTOM_LENGTH) : undefined;
}

function marked(text: string): string {
  return text.replace(VARIABLE, MARK).replace(WORD, markedWord).replace(NEIGHBOURS, MARK);
}

function markedWord(word: string): string {
  if (word.length < 7 && !/\d/.test(word)) return word;
  const varies = /\d|(?:^|[_-])[a-f]{7,}$/.test(word) || (word.length >= 16 && looksRandom(word));
  return varies ? `${LABEL.exec(word)?.[0]}${MARK}` : word;
}
