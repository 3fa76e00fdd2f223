import { LIMITS, parseReply, type ReadReply, type ReplyOptions } from "@veto/core";
import { readInput } from "../../input.ts";
import type { Io } from "../../io.ts";
import { hanging, printJson, printLines } from "../output/lines.ts";

export interface VerdictFlags extends ReplyOptions {
  json?: boolean;
}

/** Exit 0 says that the reply could be read, whichever way it went. */
export async function verdict(file: string, flags: VerdictFlags, io: Io): Promise<number> {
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
