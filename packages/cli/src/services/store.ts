import { resolve } from "node:path";
import { InputError } from "@veto/core";
import { type Copied, copyStore, normalizeLocation, openStore, type Store, StoreAbsent } from "@veto/store";
import type { Command } from "commander";
import type { Io } from "../io.ts";
import { examples, jsonOption } from "../options.ts";
import { counted, note, printJson, printLines } from "../reviews/output/lines.ts";
import { withProgress } from "../reviews/output/progress.ts";

const HELP = `
Run it again to go on after an interruption, or to copy what is new. If the target is on another S3 server than the
source, give its settings as VETO_TO_AWS_ENDPOINT_URL, VETO_TO_AWS_ACCESS_KEY_ID and so on.

Exit codes: 0 the target holds everything; 1 something is damaged or differs; 2 a store cannot be used.`;

const TARGET_PREFIX = "VETO_TO_";

export function storeCommand(command: Command, io: Io): void {
  command
    .command("copy")
    .description("copy a store, and read everything back")
    .argument("<from>", "a folder or s3://BUCKET/PREFIX")
    .argument("<to>", "a folder or an S3 address; the store is created if it does not exist")
    .addOption(jsonOption())
    .addHelpText("after", examples("veto store copy ~/.local/state/veto/store s3://veto/production"))
    .addHelpText("after", HELP)
    .action((from, to, flags) => copy(from, to, flags, io).then(io.setExitCode));
}

async function copy(typedFrom: string, typedTo: string, { json }: { json?: boolean }, io: Io): Promise<number> {
  const [from, to] = [locationOf(typedFrom, io), locationOf(typedTo, io)];
  const targetEnv = envOfTarget(io.env);
  const isNested = `${from}/`.startsWith(`${to}/`) || `${to}/`.startsWith(`${from}/`);
  if (isNested && (targetEnv === io.env || !from.startsWith("s3://"))) {
    throw new InputError("the two stores must be apart: they may not be the same, and neither may be inside the other");
  }
  const stores: Store[] = [];
  try {
    const source = await openStore(from, io.env, { create: false, readOnly: true }).catch((error: unknown) => {
      throw error instanceof StoreAbsent ? new InputError(`there is no store at ${from}`) : error;
    });
    stores.push(source);
    const target = await openStore(to, targetEnv);
    stores.push(target);
    const result = await withProgress(io, (say) =>
      copyStore(source, target, {
        signal: io.interruption(),
        onProblem: (message) => note(io, message),
        onExtra: (path) => note(io, `${path} is only in the target`),
        onProgress: (soFar) => say(summaryOf(soFar)),
      }),
    );
    if (json) printJson(io, { from, to, ...result });
    else printLines(io, [summaryOf(result)]);
    return result.problems > 0 ? 1 : 0;
  } finally {
    for (const store of stores) store.close();
  }
}

function locationOf(typed: string, { cwd }: Io): string {
  if (typed.trim() === "") throw new InputError("a store's location is empty");
  return normalizeLocation(/^(s3:|[a-z][\w+.-]*:\/\/)/i.test(typed) ? typed : resolve(cwd, typed), "a store");
}

/** With any setting of its own, the target gets none of the source's, whose credentials are for another server. */
function envOfTarget(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const own = Object.entries(env).filter(([name, value]) => name.startsWith(`${TARGET_PREFIX}AWS_`) && value);
  return own.length === 0
    ? env
    : Object.fromEntries(own.map(([name, value]) => [name.slice(TARGET_PREFIX.length), value]));
}

function summaryOf({ copied, bytes, present, problems }: Copied): string {
  const size = `${(bytes / 2 ** 20).toFixed(1)} MB`;
  return `Copied and verified ${counted(copied, "object")} (${size}); ${present} already there; ${counted(problems, "problem")}`;
}
