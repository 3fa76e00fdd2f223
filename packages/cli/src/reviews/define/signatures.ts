import { OUTCOMES } from "@veto/core";
import type { Command } from "commander";
import type { Context } from "../../io.ts";
import { examples, jsonOption, localOption, severalOf, withFormats } from "./options.ts";

export function defineSignatures(program: Command, { io, run }: Context): void {
  withFormats(program.command("verify"))
    .description("check a signed envelope offline, as a gate")
    .usage("<envelope> --key <files...> [options]")
    .showHelpAfterError("The envelope comes first: veto verify envelope.json --key veto.pem")
    .argument("<envelope>", "from `veto show --attestation`; - is stdin")
    .requiredOption("--key <files...>", "the public keys to trust, as PEM")
    .option("--head <hash>", "demand that this commit was judged")
    .option("--base <hash>", "demand this base")
    .option("--repo <repo>", "demand this repository")
    .option("--patch <file>", "demand that this very diff was judged")
    .option("--policy-digest <digest>", "demand this policy")
    .option("--tenant <name>", "demand this tenant")
    .option("--accept <outcomes...>", "outcomes that pass besides approved", severalOf(OUTCOMES))
    .addHelpText(
      "after",
      examples(
        'veto verify envelope.json --key veto.pem --head "$(git rev-parse HEAD)"',
        "veto verify envelope.json --key old.pem new.pem --accept passed",
      ),
    )
    .addHelpText(
      "after",
      "\nExit codes: 0 approved or accepted; 1 another outcome; 2 a wrong signature or an unmet demand.",
    )
    .action((file, flags) => run(async () => (await import("../commands/verify.ts")).verify(file, flags, io)));

  program
    .command("key")
    .description("print the public key that signs manifests")
    .option("--all", "every key that has ever signed")
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText("after", examples("veto key --all > veto.pem"))
    .action((flags) => run(async () => (await import("../commands/key.ts")).key(flags, io)));
}
