import { clipped } from "@veto/core";

export type Command =
  | { verb: "retry" | "cancel" | "unknown" }
  | { verb: "merge"; isFirst: boolean }
  | { verb: "withdraw"; why: string }
  | { verb: "signoff"; code: string | undefined; why: string };

const COMMAND = /^\/veto(?:\s+(\S+)\s*(.*))?$/i;
const CODED = /^`?([0-9a-f]{8})`?[:,]?(?:\s+(.*))?$/i;
const MOST_COMMANDS = 4;
const WHY_CHARS = 1000;

/** The commands on a comment's first lines. Anywhere else they could be quoted from the change. */
export function commandsIn(body: string): Command[] {
  const lines = body.split(/[\r\n]+/).flatMap((line) => line.trim() || []);
  const commands: Command[] = [];
  for (const [index, line] of lines.slice(0, MOST_COMMANDS).entries()) {
    const [isCommand, word = "", rest = ""] = COMMAND.exec(line) ?? [];
    if (!isCommand) break;
    const below = lines.slice(index + 1).filter((other) => !COMMAND.test(other));
    commands.push(readCommand(plain(word).replace("-", ""), rest, clipped([rest, ...below].join(" "), WHY_CHARS)));
  }
  return commands;
}

function plain(word: string): string {
  return word.toLowerCase().replace(/[.:!]$/, "");
}

/** `rest` is what follows the verb on its line, and `why` runs on over the lines below. */
function readCommand(verb: string, rest: string, why: string): Command {
  if (verb === "retry" || verb === "cancel") return { verb };
  if (verb === "withdraw") return { verb, why };
  if (verb === "signoff") {
    const [, code, afterCode = ""] = CODED.exec(why) ?? [];
    return { verb, code: code?.toLowerCase(), why: code ? afterCode : why };
  }
  // "/veto merge after the release" does not ask for a merge now.
  if (verb === "merge" && ["", "first"].includes(plain(rest))) return { verb, isFirst: rest !== "" };
  return { verb: "unknown" };
}
