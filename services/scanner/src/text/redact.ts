import { stripVTControlCharacters } from "node:util";

const REDACTED = "[redacted]";

const EXAMINED_LENGTH = 2000;
const KEPT_LENGTH = 400;

const NAME = String.raw`(?:pass(?:word|wd|phrase)|pwd|secret|(?<!unexpected )token|credentials?|signature|\bsig|(?:api|access|private|secret|signing|account|attestation)[ _-]?key|_auth)`;
const VALUE = String.raw`(?:\\?"[^"]*"?|'[^']*'?|[^\s&]+)`;

/** The first group of each stays, and the rest of the match goes. */
const SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*/g,
  /(:\/\/)[^\s/]+(?=@)/g,
  /(\b(?:authorization|cookie)\\?["']?\s?[:=]\s*).+/gi,
  /(\b(?:bearer|basic) )(?![a-z]+\b(?![.~+/=-]\w))[\w.~+/=-]{6,}/g,
  /(\b(?:Bearer|BEARER|Basic) )(?![a-z]{1,14}(?:\s|$))[\w.~+/=-]{6,}/g,
  new RegExp(String.raw`(${NAME}(?:[_-]\w{1,20})?\\?["']?\s?(?:=>|[:=])\s*|--[\w-]{0,20}${NAME} )${VALUE}`, "gi"),
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_]|npm_|pypi-|hf_|veto_)(?=[\w-]*[A-Z\d])[\w.-]{16,}/g,
  /()\b(?:(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w.-]{8,})/g,
];
/** A secret with no label and no known prefix. Hashes are in one letter case, and so are kept. */
const LONG_WORD = /(?<![\w+/-])[\w+/-]{32,}=*/g;

/** Whether capitals and small letters are mixed as evenly as in a random word, which no name in code is. */
export function looksRandom(word: string): boolean {
  const letters = word.replace(/[^a-zA-Z]/g, "");
  const capitals = letters.replace(/[a-z]/g, "").length;
  const runs = letters.match(/[A-Z]+|[a-z]+/g)?.length ?? 0;
  return Math.min(capitals, runs) > letters.length / 4;
}

/** The start of a text from outside, on one line and without its secrets. */
export function redact(text: string): string {
  // A secret that the limit cuts in two would no longer be recognised, so the last word goes whole.
  const start = text.length > EXAMINED_LENGTH ? `${wholeWords(text.slice(0, EXAMINED_LENGTH))}…` : text;
  const clean = SECRETS.reduce(
    (rest, secret) => rest.replace(secret, `$1${REDACTED}`),
    start.includes("\x1b") ? stripVTControlCharacters(start) : start,
  ).replace(LONG_WORD, (word) => (looksRandom(word) ? REDACTED : word));
  const line = clean.trim().replace(/\s*[\r\n]\s*/g, " ⏎ ");
  return line.length > KEPT_LENGTH ? `${wholeWords(line.slice(0, KEPT_LENGTH))}…` : line;
}

function wholeWords(text: string): string {
  const cut = text.lastIndexOf(" ");
  return cut > 0 ? text.slice(0, cut + 1) : text.slice(0, KEPT_LENGTH);
}
