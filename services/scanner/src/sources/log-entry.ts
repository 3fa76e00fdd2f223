import { InputError } from "@veto/core";
import { mentionsFinding, type Observation } from "../observation.ts";
import { redact } from "../text/redact.ts";
import { signatureOf, symptomOf } from "../text/signature.ts";
import { isStatus } from "../text/statuses.ts";
import { ERROR_LEVEL, floorOf, levelOn } from "./levels.ts";

export type Entry = Record<string, unknown>;

/** Where to look for each thing, pino's name first. The first that a line has is used. */
const DEFAULT_FIELDS = {
  level: ["level", "severity", "levelname", "log.level", "PRIORITY", "syslogseverity"],
  message: ["msg", "message", "event", "MESSAGE", "short_message"],
  error: ["err", "error", "error.message", "exception"],
  time: ["time", "timestamp", "@timestamp", "ts", "__REALTIME_TIMESTAMP"],
  status: ["statusCode", "status_code", "status", "res.statusCode", "err.statusCode", "err.status"],
  origin: [
    ...["review", "task", "job", "run", "session", "trace"].flatMap((of) => [`${of}_id`, `${of}Id`]),
    ...["request_id", "requestId", "reqId", "req.id", "id", "agent_id", "agentId"],
  ],
};
export type Fields = typeof DEFAULT_FIELDS;

export interface LogFormat {
  fields: Fields;
  /** On pino's scale. */
  minLevel: number;
}

/** From what a person typed: `message=text` for each field that is elsewhere, and a level. Throws InputError. */
export function logFormat(settings: readonly string[] = [], level = String(ERROR_LEVEL)): LogFormat {
  const given: Record<string, string[]> = {};
  for (const setting of settings) {
    const [, typed = "", names = ""] = /^([^=]*)=(.*)$/.exec(setting) ?? [];
    const field = typed.trim().toLowerCase();
    const paths = names.split(",").map((name) => name.trim());
    if (!Object.hasOwn(DEFAULT_FIELDS, field) || paths.includes("")) {
      throw new InputError(`--field ${setting}: expected one of ${Object.keys(DEFAULT_FIELDS).join(", ")}, then =NAME`);
    }
    given[field] = [...(given[field] ?? []), ...paths];
  }
  const minLevel = floorOf(level);
  if (minLevel === undefined) throw new InputError(`--level ${level}: expected a number, or a name such as warn`);
  return { fields: { ...DEFAULT_FIELDS, ...given }, minLevel };
}

export function levelOf(entry: Entry, { fields, minLevel }: LogFormat): number | undefined {
  return levelOn(minLevel, first(entry, fields.level));
}

/** The failure that a line of a log reports, if it does. */
export function observeLogEntry(entry: Entry, format: LogFormat, file: string, line: number): Observation | undefined {
  const { fields, minLevel } = format;
  const level = levelOf(entry, format);
  if (level !== undefined && level < minLevel) return undefined;
  const error = errorOf(first(entry, fields.error));
  if (level === undefined && !error.message) return undefined;
  const message = textOf(first(entry, fields.message));
  const origin = textOf(first(entry, fields.origin)) || processOf(entry) || file;
  if (
    entry.kind === "finding" ||
    entry.name === "scanner" ||
    [origin, textOf(entry.id), message].some(mentionsFinding)
  ) {
    return undefined;
  }

  const [said, cause] = [redact(message), redact(error.message)];
  // pino repeats an error's message where it is given no other.
  const text = said.includes(cause) ? said : [said, redact(error.type), cause].filter(Boolean).join(": ");
  if (text === "") return undefined;
  const status = textOf(first(entry, fields.status));
  return {
    source: "log",
    signature: signatureOf(text.replace(/ ⏎ (?:at |File ").*/, ""), { status: isStatus(status) ? status : undefined }),
    count: 1,
    origins: [origin],
    timeMs: timeOf(first(entry, fields.time)),
    evidence: [`${file}:${line}: ${text}`],
    lead: () => ({ symptom: symptomOf(cause) ?? symptomOf(said) }),
  };
}

export function isEntry(value: unknown): value is Entry {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A date with a year in front, or a number since 1970 in any unit from seconds down. Another form could mean two days. */
export function timeOf(value: unknown): number | undefined {
  const text = textOf(value).trim().replace(",", ".");
  if (/^\d{9,19}(?:\.\d+)?$/.test(text)) {
    let ms = Number(text) * 1000;
    while (ms > 1e14) ms /= 1000;
    return Math.round(ms);
  }
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return undefined;
  return Date.parse(/[T ]\d\d:[\d:.]+$/.test(text) ? `${text}Z` : text) || undefined;
}

/** A name is a key as it stands or, failing that, a path with dots. */
function first(entry: Entry, names: string[]): unknown {
  for (const name of names) {
    const value = entry[name] ?? (name.includes(".") ? name.split(".").reduce(memberOf, entry) : undefined);
    if (value !== undefined && value !== null && value !== "") return value;
  }
  return undefined;
}

function memberOf(value: unknown, key: string): unknown {
  return isEntry(value) ? value[key] : undefined;
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : typeof value === "number" ? String(value) : "";
}

function errorOf(value: unknown): { type: string; message: string } {
  if (!isEntry(value)) return { type: "", message: typeof value === "string" ? value : "" };
  return { type: textOf(value.type ?? value.name), message: textOf(value.message ?? value.stack) };
}

function processOf({ hostname, host, _HOSTNAME, pid, _PID }: Entry): string {
  return `${textOf(hostname ?? host ?? _HOSTNAME)} ${textOf(pid ?? _PID)}`.trim();
}
