import { LIMITS, parseReply, type ReadReply, type ReplyOptions } from "@veto/core";
import type { Command } from "commander";
import { readInput } from "../../input.ts";
import type { Io } from "../../io.ts";
import { choiceOption, examples, jsonOption } from "../../options.ts";
import { hanging, printJson, printLines } from "../output/lines.ts";

export interface VerdictFlags extends ReplyOptions {
  json?: boolean;
}

export function verdictCommand(command: Command, io: Io): void {
  command
    .argument("<file>", "the reply; - is stdin")
    .addOption(choiceOption("--coerce <mode>", "lenient reads an unknown `pass` as true", ["strict", "lenient"]))
    .option("--bare", "demand that the verdict be the whole reply")
    .addOption(jsonOption())
    .addHelpText("after", examples(`echo '{"pass": "yes", "score": 0.9}' | veto verdict - --json`))
    .addHelpText("after", "\nExit codes: 0 the reply can be read, whether it approves or not; 1 it is invalid.")
    .action((file, flags) => verdict(file, flags, io).then(io.setExitCode));
}

/** Exit 0 says that the reply could be read, whichever way it went. */
async function verdict(file: string, flags: VerdictFlags, io: Io): Promise<number> {
  const reply = parseReply((await readInput(file, io, LIMITS.replyBytes)).toString(), flags);
  if ("error" in reply) {
    if (flags.json) printJson(io, reply);
    else printLines(io, [hanging(`${reply.error.code}: `, reply.error.message)]);
    return 1;
  }
  if (flags.json) printJson(io, reply.verdict);
  else printLines(io, describe(reply));
  return 0;
}

function describe({ verdict, scoreOrigin }: ReadReply): string[] {
  return [
    `pass       ${verdict.pass}`,
    `score      ${verdict.score}${scoreOrigin === "given" ? "" : ` (${scoreOrigin})`}`,
    ...verdict.reasons.map((reason) => hanging("reason     ", reason)),
    ...(verdict.next_hint ? [hanging("next_hint  ", verdict.next_hint)] : []),
  ];
}
