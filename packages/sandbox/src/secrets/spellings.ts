/** A shorter encoding, or a shorter line of a secret, would turn up by chance. */
const LEAST_LENGTH = 8;
/** The widths at which `base64`, `openssl base64` and `xxd -p` break their lines. */
const WRAP = { base64: [76, 64], hex: [60] };

/** The bytes that give a secret away: itself, and as the usual tools escape or encode it. */
export function spellingsOf(value: string): Buffer[] {
  const text = value.trim();
  const json = JSON.stringify(text).slice(1, -1);
  const hex = Buffer.from(text).toString("hex");
  const percent = encodeURIComponent(text);
  const escaped = [
    ...[json, json.replaceAll("/", "\\/")],
    ...[percent, percent.replace(/%\w\w/g, (byte) => byte.toLowerCase())],
    new URLSearchParams([["", text]]).toString().slice(1),
    // As `set -x` shows it, as an unquoted variable expands, and as a terminal ends lines.
    ...[text.replaceAll("'", "'\\''"), text.replace(/\s+/g, " "), text.replace(/\r?\n/g, "\r\n")],
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;"),
  ];
  const encoded = [hex, hex.toUpperCase(), ...WRAP.hex.map((width) => wrapped(hex, width)), ...inBase64(text)];
  const spellings = new Set([text, ...escaped, ...encoded.filter(({ length }) => length >= LEAST_LENGTH)]);
  return [...Array.from(spellings, (spelling) => Buffer.from(spelling)), Buffer.from(text, "utf16le")];
}

/** In a log, a prefix or an indent may part the lines of a secret. In files, such lines may be anybody's. */
export function linesOf(value: string): Buffer[] {
  const lines = new Set(value.split(/[\r\n]+/).map((line) => line.trim()));
  return [...lines].filter(({ length }) => length >= LEAST_LENGTH).map((line) => Buffer.from(line));
}

/** By itself, and inside a longer text such as `user:SECRET`, where it starts at any of three offsets in a group. */
function inBase64(text: string): string[] {
  const alone = [text, `${text}\n`].map((whole) => Buffer.from(whole).toString("base64"));
  const within = [0, 1, 2].map((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(text)]);
    // The characters at both ends also hold bits of the neighbours.
    return bytes.toString("base64").slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
  return [
    ...alone,
    ...within,
    ...within.map((part) => part.replaceAll("+", "-").replaceAll("/", "_")),
    ...WRAP.base64.map((width) => wrapped(within[0] ?? "", width)),
  ];
}

function wrapped(text: string, width: number): string {
  return text.replace(new RegExp(`.{${width}}(?!$)`, "g"), "$&\n");
}

export type Span = [start: number, end: number];

/** Where any of the spellings stands in `bytes`, in order. Spans may overlap. */
export function spansIn(bytes: Buffer, spellings: readonly Buffer[]): Span[] {
  const spans: Span[] = [];
  for (const spelling of spellings) {
    for (let at = bytes.indexOf(spelling); at >= 0; at = bytes.indexOf(spelling, at + spelling.length)) {
      spans.push([at, at + spelling.length]);
    }
  }
  return spans.sort(([a], [b]) => a - b);
}
