import { toSigstoreBundle } from "@veto/attest";
import { EXIT_CODES, type ReviewStatus } from "@veto/core";
import { type Command, Option } from "commander";
import type { Io } from "../../io.ts";
import { EXITS, examples, localOption, withFormats } from "../../options.ts";
import { printJson } from "../output/lines.ts";
import { type FormatFlags, manifestPrinter, printPending } from "../output/print.ts";
import { type SourceFlags, withSource } from "../source.ts";

interface ShowFlags extends FormatFlags, SourceFlags {
  wait?: boolean;
  attestation?: boolean;
  sigstore?: boolean;
}

export function showCommand(command: Command, io: Io): void {
  withFormats(command)
    .argument("<id>")
    .option("--wait", "wait until it has a result")
    .addOption(new Option("--attestation", "print the signed envelope, and exit 0").conflicts("format"))
    .addOption(new Option("--sigstore", "the same as a Sigstore bundle, for cosign").conflicts("format"))
    .addOption(localOption())
    .addHelpText(
      "after",
      examples("veto show ID --wait --format markdown", "veto show ID --attestation > envelope.json"),
    )
    .addHelpText("after", `${EXITS} A review with no result yet is 3.`)
    .action((id, flags) => show(id, flags, io).then(io.setExitCode));
}

function show(id: string, flags: ShowFlags, io: Io): Promise<number> {
  return withSource(io, flags, async (source) => {
    const status: ReviewStatus = flags.wait
      ? { id, state: "done" as const, manifest: await source.wait(id) }
      : await source.get(id);
    if (flags.attestation || flags.sigstore) {
      const envelope = await source.attestation(id);
      printJson(io, flags.sigstore ? toSigstoreBundle(envelope) : envelope);
      return 0;
    }
    const { manifest } = status;
    if (manifest) manifestPrinter(io, flags, source.origin)(manifest);
    else printPending(status, flags, io);
    // A review with no outcome yet must not open a gate such as `veto show ID && git merge`.
    return EXIT_CODES[manifest?.outcome ?? "inconclusive"];
  });
}
