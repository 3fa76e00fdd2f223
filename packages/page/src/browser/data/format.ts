const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
/** Making a format takes far longer than using it, and a list has a time in each row. */
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 2 * MINUTE_MS) return `${Math.round(ms / 1000)} s`;
  if (ms < 2 * HOUR_MS) return `${Math.round(ms / MINUTE_MS)} min`;
  return ms < 2 * DAY_MS ? `${Math.round(ms / HOUR_MS)} h` : `${Math.round(ms / DAY_MS)} days`;
}

export function ago(time: string): string {
  const ms = Date.now() - Date.parse(time);
  if (ms < MINUTE_MS) return "just now";
  return ms < 2 * MINUTE_MS ? "1 min ago" : `${duration(ms)} ago`;
}

export function dateAndTime(time: string | Date): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? String(time) : DATE_AND_TIME.format(date);
}

/** A hash is cut to its first digits, and any other ref is left whole. */
export function shortRef(ref: string): string {
  return /^[0-9a-f]{40,64}$/.test(ref) ? ref.slice(0, 8) : ref;
}

/** Leaves out what does not tell two repositories apart. */
export function plainRepo(repo: string): string {
  return repo.replace(/\/*(\.git)?\/*$/, "").replace(/^\w+:\/\/[^/]*/, (origin) => origin.toLowerCase());
}

/** The last two parts of an address, which is how people name a repository. */
export function shortRepo(repo: string): string {
  const parts = plainRepo(repo).split(/[/:]/);
  return parts.filter(Boolean).slice(-2).join("/") || repo;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function elapsedSince(time: string): string {
  return duration(Math.max(1000, Date.now() - Date.parse(time))).replace(/\.\d s$/, " s");
}

/** Only none reads 0%, and only all reads 100%. */
export function share(part: number, whole: number): string {
  if (part === 0) return "0%";
  const percent = (100 * part) / whole;
  if (percent < 0.1) return "under 0.1%";
  if (part < whole && percent > 99.9) return "over 99.9%";
  return `${percent.toLocaleString("en", { maximumFractionDigits: percent < 1 || percent > 99 ? 1 : 0 })}%`;
}
