import type { Io } from "../../io.ts";
import { oneLine } from "./lines.ts";

const TICK_MS = 250;
/** In a log, a line this often shows that the command is alive, and quick work leaves none. */
const LOG_EVERY_MS = 15_000;
const CLEAR_LINE = "\r\u001b[2K";
const CLOCK_WIDTH = 12;

/** Runs `work`, and says on stderr what it is doing. On a terminal that is one line, which is gone at the end. A line given to `tell` stays. */
export async function withProgress<Result>(
  io: Io,
  work: (say: (status: string) => void, tell: (line: string) => void) => Promise<Result>,
): Promise<Result> {
  const live = io.stderr.isTTY === true && io.env.TERM !== "dumb";
  const started = Date.now();
  let status = "starting";
  let shown = false;
  const show = (): void => {
    // A line that wraps could not be cleared.
    const width = live ? Math.max(20, (io.stderr.columns || 80) - CLOCK_WIDTH) : undefined;
    const line = `${oneLine(status, width)} (${Math.round((Date.now() - started) / 1000)} s)`;
    io.stderr.write(live ? CLEAR_LINE + line : `${line}\n`);
    shown = true;
  };
  const timer = setInterval(show, live ? TICK_MS : LOG_EVERY_MS);
  try {
    const say = (next: string): void => {
      status = next;
    };
    return await work(say, (line) => io.stderr.write(`${live ? CLEAR_LINE : ""}${line}\n`));
  } finally {
    clearInterval(timer);
    if (live && shown) io.stderr.write(CLEAR_LINE);
  }
}
