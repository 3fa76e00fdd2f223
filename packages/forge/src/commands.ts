import { clipped } from "@veto/core";

export type Command = { verb: "retry" | "merge" | "cancel" | "unknown" } | { verb: "signoff"; why: string };

const COMMAND = /^\/veto(?:\s+(\S+)\s*(.*))?$/i;
const MOST_COMMANDS = 4;
const WHY_CHARS = 1000;

/** The commands on a comment's first lines. Anywhere else they could be quoted from the change. */
export function commandsIn(body: string): Command[] {
  const lines = body.split(/[\r\n]+/).flatMap((line) => line.trim() || []);
  const commands: Command[] = [];
  for (const [index, line] of lines.slice(0, MOST_COMMANDS).entries()) {
    const [isCommand, word = "", rest = ""] = COMMAND.exec(line) ?? [];
    if (!isCommand) break;
    const verb = word
      .toLowerCase()
      .replace("-", "")
      .replace(/[.:!]$/, "");
    if (verb === "signoff") {
      const below = lines.slice(index + 1).filter((other) => !COMMAND.test(other));
      commands.push({ verb, why: clipped([rest, ...below].join(" "), WHY_CHARS) });
    } else {
      // "/veto merge after the release" does not ask for a merge now.
      const isKnown = verb === "retry" || verb === "cancel" || (verb === "merge" && rest === "");
      commands.push({ verb: isKnown ? verb : "unknown" });
    }
  }
  return commands;
}
