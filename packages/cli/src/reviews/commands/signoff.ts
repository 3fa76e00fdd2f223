import {
  EXIT_CODES,
  InputError,
  type Manifest,
  signoffRequestSchema,
  validate,
  withdrawalRequestSchema,
} from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { EXITS, examples, localOption, unsafeOption, withFormats } from "../../options.ts";
import { type FormatFlags, manifestPrinter } from "../output/print.ts";
import { type SourceFlags, withSource } from "../source.ts";
import type { Source } from "../source-contract.ts";

interface SignoffFlags extends SourceFlags, FormatFlags {
  why?: string;
  item?: string[];
  withdraw?: boolean;
}

export function signoffCommand(command: Command, io: Io): void {
  withFormats(command)
    .argument("<id>")
    .option("--why <text>", "why the items are intended; it is signed into the manifest")
    .option("--item <digests...>", "only these items; the first digits will do (default: all that are open)")
    .option("--withdraw", "take the items' sign-offs back (default: all), and review again")
    .addOption(localOption())
    .addOption(unsafeOption())
    .addHelpText("after", examples('veto signoff ID --why "Parcels now round down"', "veto signoff ID --withdraw"))
    .addHelpText("after", `${EXITS} A review with nothing to sign off or withdraw is 2.`)
    .action((id: string, flags: SignoffFlags) => {
      const answer = answerFor(id, flags);
      return withSource(io, flags, async (source) => {
        const manifest = await answer(source);
        manifestPrinter(io, flags, source.origin)(manifest);
        io.setExitCode(EXIT_CODES[manifest.outcome]);
      });
    });
}

function answerFor(id: string, { why, item: items, withdraw }: SignoffFlags): (source: Source) => Promise<Manifest> {
  if (withdraw) {
    const withdrawal = validate(withdrawalRequestSchema, { why, items }, "withdrawal");
    return (source) => source.withdrawSignoff(id, withdrawal);
  }
  if (why === undefined) throw new InputError("a sign-off needs its reason: give --why");
  const request = validate(signoffRequestSchema, { why, items }, "sign-off");
  return (source) => source.signOff(id, request);
}
