// Reads the lines that strace writes.
import { createReadStream } from "node:fs";
import { TREE } from "../view/layout.ts";
import { TraceIncomplete } from "./trace.ts";

/** A system call, or the end of a thread. */
export interface Call {
  /** The thread's id on the host. */
  thread: number;
  /** `exit` for the end of the thread. */
  name: string;
  args: string;
  /** Such as `3</etc/hosts>`, `-1 ENOENT (No such file or directory)`, or `?` if the thread died meanwhile. */
  result: string;
}

/** A path that a call was given, and the folder that it is relative to, if the call names one. */
export interface Operand {
  path: string;
  folder: string | undefined;
  /** The arguments after it. */
  rest: string;
}

const LINE = /^(\d+) +(?:([\w?]+)\((.*)\) += (.*)|\+\+\+ (?:exited|killed) .*)$/;
/** The end of another thread leaves this in the midst of a call's line. */
const INTERRUPTION = " <unfinished ...>";
const DESCRIPTOR = /^(?:AT_FDCWD|-?\d+)(?:<([^>]*)>(?:\(deleted\))?)?(?:, |$)/;
const TEXT = /^"((?:[^"\\]|\\.)*)"(?:, )?/;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", f: "\f", v: "\v" };

/**
 * Passes on the calls from the moment that bubblewrap enters the tree, each with its position, until the sandbox's
 * first process ends. Throws TraceIncomplete if that end is missing, or a line cannot be read.
 */
export async function forEachCall(file: string, onCall: (call: Call, at: number) => void): Promise<void> {
  let outside: number | undefined;
  let first: number | undefined;
  let unfinished = "";
  let interrupted = "";
  let at = 0;
  for await (const chunk of createReadStream(file, { encoding: "latin1", highWaterMark: 2 ** 20 })) {
    const lines = `${unfinished}${chunk}`.split("\n");
    unfinished = lines.pop() ?? "";
    for (const part of lines) {
      if (interrupted && /^\d+ /.test(part)) throw new TraceIncomplete(interrupted);
      const line = interrupted + part;
      interrupted = line.endsWith(INTERRUPTION) ? line.slice(0, -INTERRUPTION.length) : "";
      if (interrupted) continue;
      const [, id, name = "exit", args = "", result = ""] = LINE.exec(line) ?? [];
      if (id === undefined) throw new TraceIncomplete(line);
      const thread = Number(id);
      outside ??= thread;
      if (name === "chdir" && args === `"${TREE}"`) first ??= thread;
      if (first === undefined || thread === outside) continue;
      onCall({ thread, name, args, result }, at++);
      if (thread === first && name === "exit") return;
    }
  }
  throw new TraceIncomplete("it has no end");
}

/** The path at the start of `args`. Undefined if something else is there, such as NULL. */
export function firstOperand(args: string): Operand | undefined {
  const [descriptor = "", folder] = DESCRIPTOR.exec(args) ?? [];
  const [text, path] = TEXT.exec(args.slice(descriptor.length)) ?? [];
  if (text === undefined || path === undefined) return undefined;
  const rest = args.slice(descriptor.length + text.length);
  return { path: unescaped(path), folder: descriptor ? unescaped(folder ?? "") : undefined, rest };
}

/** The path of the open file at the start of `text`. */
export function descriptorPath(text: string): string | undefined {
  const path = DESCRIPTOR.exec(text)?.[1];
  return path === undefined ? undefined : unescaped(path);
}

export function textsIn(args: string): string[] {
  return Array.from(args.matchAll(/"((?:[^"\\]|\\.)*)"/g), ([, text = ""]) => unescaped(text));
}

function unescaped(text: string): string {
  if (!text.includes("\\")) return text;
  const bytes = text.replace(/\\(?:([0-7]{1,3})|(.))/g, (_, octal: string | undefined, letter: string) =>
    octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
  );
  return Buffer.from(bytes, "latin1").toString();
}
