import type { Check, ReasonCode } from "@veto/core";

const NAMES_SHOWN = 10;
const NAME_CHARS = 200;

export function passing(name: string, message: string): Check {
  return { name, message, objections: [] };
}

export function objecting(name: string, code: ReasonCode, message: string): Check {
  return { name, message, objections: [{ code, message }] };
}

/** The first few names. One that holds anything unusual is quoted, so that it cannot pass for part of the message. */
export function named(names: readonly string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).map((name) => {
    const start = name.length > NAME_CHARS ? `${name.slice(0, NAME_CHARS)}…` : name;
    return /^[\w./@+-]+$/.test(start) ? start : JSON.stringify(start);
  });
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}
