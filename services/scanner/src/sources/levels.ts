/** Levels are compared on pino's scale, where higher is worse. */
export const ERROR_LEVEL = 50;

const NAMED = new Map(
  Object.entries({
    10: ["trace"],
    20: ["debug"],
    30: ["info", "informational"],
    35: ["notice"],
    40: ["warn", "warning"],
    50: ["err", "error", "severe"],
    60: ["fatal", "crit", "critical", "panic", "dpanic"],
    70: ["alert"],
    80: ["emerg", "emergency"],
  }).flatMap(([level, names]) => names.map((name) => [name, Number(level)])),
);
const SYSLOG = ["emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"].map((name) => NAMED.get(name));

/** The floor that a person typed. 0 lets every line through. */
export function floorOf(typed: string): number | undefined {
  return typed.trim() === "0" ? 0 : levelOn(ERROR_LEVEL, typed);
}

/**
 * A number up to 7 is syslog's, where lower is worse. Under a floor that neither pino nor syslog has, such as
 * OpenTelemetry's 17, the log has a scale of its own, and numbers stay as they are.
 */
export function levelOn(floor: number, value: unknown): number | undefined {
  const name = typeof value === "string" ? value.trim().toLowerCase() : "";
  const number = typeof value === "number" ? value : /^\d+$/.test(name) ? Number(name) : undefined;
  if (number === undefined) return NAMED.get(name);
  return (floor % 5 === 0 && SYSLOG[number]) || number;
}
