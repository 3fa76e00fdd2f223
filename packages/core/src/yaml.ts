import { type Document, parseAllDocuments } from "yaml";
import { InputError, messageOf } from "./errors.ts";
import { LIMITS } from "./limits.ts";

/** The documents of a YAML (or JSON) text, without the empty ones. Repeated keys and alias bombs are refused. */
export function parseYamlDocuments(text: string, what: string, prepare?: (document: Document) => void): unknown[] {
  try {
    // YAML 1.2 lets a lone CR end a line, but the library would read on past it, as through a comment.
    return parseAllDocuments(text.replace(/\r(?!\n)/g, "\n"), { merge: true, logLevel: "silent" })
      .map((document): unknown => {
        const [error] = document.errors;
        if (error) throw error;
        prepare?.(document);
        return document.toJS({ maxAliasCount: LIMITS.yamlAliases });
      })
      .filter((value) => value !== null);
  } catch (error) {
    const [summary = ""] = messageOf(error).split("\n");
    throw new InputError(`${what}: ${summary.replace(/:$/, "")}${noBreakSpaceHint(text)}`, { cause: error });
  }
}

/** Text from a web page has them, no editor shows them, and YAML does not take them for spaces. */
function noBreakSpaceHint(text: string): string {
  const line = text.split(/\r\n?|\n/).findIndex((one) => one.includes("\u00a0")) + 1;
  return line > 0 ? `. Line ${line} has a no-break space; replace it with an ordinary one` : "";
}
