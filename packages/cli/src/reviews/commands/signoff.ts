import { EXIT_CODES, signoffRequestSchema, validate } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { EXITS, examples, localOption, unsafeOption, withFormats } from "../../options.ts";
import { type FormatFlags, manifestPrinter } from "../output/print.ts";
import { type SourceFlags, withSource } from "../source.ts";

export function signoffCommand(command: Command, io: Io): void {
  withFormats(command)
    .argument("<id>")
    .requiredOption("--why <text>", "why the items are intended; it is signed into the manifest")
    .option("--item <digests...>", "only these items; the first digits will do (default: all that are open)")
    .addOption(localOption())
    .addOption(unsafeOption())
    .addHelpText("after", examples('veto signoff ID --why "Parcels now round down"'))
    .addHelpText("after", `${EXITS} A review with nothing to sign off is 2.`)
    .action((id: string, flags: SourceFlags & FormatFlags & { why: string; item?: string[] }) => {
      const request = validate(signoffRequestSchema, { why: flags.why, items: flags.item }, "sign-off");
      return withSource(io, flags, async (source) => {
        const manifest = await source.signOff(id, request);
        manifestPrinter(io, flags, source.origin)(manifest);
        io.setExitCode(EXIT_CODES[manifest.outcome]);
      });
    });
}
