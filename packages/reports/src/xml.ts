import { setImmediate } from "node:timers/promises";
import sax from "sax";
import { InvalidReport, REPORT_LIMITS } from "./limits.ts";

export type Attributes = Record<string, string | undefined>;

export interface XmlVisitor {
  /** The names that the outermost element may have. */
  roots: string[];
  open(name: string, attributes: Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
}

const CHUNK_CHARS = 64 * 1024;
/** XML forbids most control characters, yet runners copy them from titles. The parser lets them pass unescaped. */
const CONTROL_REFERENCE = /&#(?:x0*([0-8bcef]|1[\da-f])|0*([0-8]|1[124-9]|2\d|3[01]));/gi;

/** Walks a document without building it. Only XML's five entities are known, so a declared one is an error. */
export async function walkXml(written: string, visitor: XmlVisitor): Promise<void> {
  const xml = written
    .replaceAll("\r\n", "\n")
    .replace(CONTROL_REFERENCE, (_, hex, decimal) =>
      String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number(decimal)),
    );
  // The default of 64 KB is less than a long failure message, which pytest puts in an attribute.
  Object.assign(sax, { MAX_BUFFER_LENGTH: REPORT_LIMITS.xmlTokenBytes });
  const options = { position: true, strictEntities: true };
  const parser = sax.parser(true, options);
  let depth = 0;
  let hasRoot = false;
  parser.onerror = ({ message }) => {
    throw new InvalidReport(`is cut off or is not well-formed XML (${message.split("\n")[0]})`);
  };
  parser.onopentag = ({ name, attributes }) => {
    if (depth === 0 && !visitor.roots.includes(name)) {
      throw new InvalidReport(`starts with <${name.slice(0, 40)}> in place of <${visitor.roots[0]}>`);
    }
    if (++depth > REPORT_LIMITS.nesting) throw new InvalidReport(`is nested more than ${REPORT_LIMITS.nesting} deep`);
    hasRoot = true;
    // Standard output can hold one document for each package, and the parser allows no text after the first.
    if (depth === 1) Object.assign(parser, { closedRoot: false });
    visitor.open(name, attributes as Attributes);
  };
  parser.onclosetag = (name) => {
    depth--;
    visitor.close?.(name);
  };
  parser.ontext = parser.oncdata = (text) => visitor.text?.(text);
  for (let start = 0; start < xml.length; start += CHUNK_CHARS) {
    parser.write(xml.slice(start, start + CHUNK_CHARS));
    // A worker has locks to renew while it reads.
    await setImmediate();
  }
  parser.close();
  if (!hasRoot || depth > 0) throw new InvalidReport(hasRoot ? "is cut off" : "is empty");
}
