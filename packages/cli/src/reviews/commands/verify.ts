import { verifyEnvelope } from "@veto/attest";
import {
  InputError,
  LIMITS,
  type Manifest,
  normalizeRepo,
  OUTCOMES,
  type Outcome,
  parseJson,
  repoSchema,
  sha256,
  validate,
} from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { examples, severalOf, withFormats } from "../../options.ts";
import { note } from "../output/lines.ts";
import { type FormatFlags, manifestPrinter } from "../output/print.ts";
import { absoluteRepo, readText, readWhole } from "../tasks/files.ts";
import { isFields } from "../tasks/flags.ts";

const KEY_FILE_BYTES = 1 << 20;

interface VerifyFlags extends FormatFlags {
  key: string[];
  accept?: Outcome[];
  head?: string;
  base?: string;
  tree?: string;
  merged?: boolean;
  repo?: string;
  patch?: string;
  anySubject?: boolean;
  policyDigest?: string;
  tenant?: string;
}

export function verifyCommand(command: Command, io: Io): void {
  withFormats(command)
    .usage("<envelope> --key <files...> (--head | --tree | --patch | --any-subject) [options]")
    .showHelpAfterError("The envelope comes first: veto verify envelope.json --key veto.pem --head HASH")
    .argument("<envelope>", "from `veto show --attestation`; - is stdin")
    .requiredOption("--key <files...>", "the public keys to trust, as PEM")
    .option("--head <hash>", "demand that this commit was judged")
    .option("--base <hash>", "demand this base")
    .option("--merged", "demand that the merge into the base was tested")
    .option("--tree <hash>", "demand that exactly this tree was tested")
    .option("--repo <repo>", "demand this repository")
    .option("--patch <file>", "demand that exactly this diff was judged")
    .option("--any-subject", "demand no particular change, which is no gate: any approval passes")
    .option("--policy-digest <digest>", "demand this policy")
    .option("--tenant <name>", "demand this tenant")
    .option("--accept <outcomes...>", "outcomes that pass besides approved", severalOf(OUTCOMES))
    .addHelpText(
      "after",
      examples(
        'veto verify envelope.json --key veto.pem --head "$(git rev-parse HEAD)"',
        "veto verify envelope.json --key old.pem new.pem --patch fix.patch --accept passed",
      ),
    )
    .addHelpText(
      "after",
      "\nExit codes: 0 approved or accepted; 1 another outcome; 2 a wrong signature or an unmet demand.",
    )
    .action((file, flags) => verify(file, flags, io).then(io.setExitCode));
}

async function verify(file: string, flags: VerifyFlags, io: Io): Promise<number> {
  if (!flags.anySubject && (flags.head ?? flags.tree ?? flags.patch) === undefined) {
    throw new InputError(
      "say which change must have been judged, with --head, --tree or --patch: without that, the approval of any other change would pass. To check only the signature and the outcome, give --any-subject",
    );
  }
  const envelope = parseJson(await readText(file, io, LIMITS.requestBytes), file);
  if (isFields(envelope) && "outcome" in envelope) {
    throw new InputError(`${file} is an unsigned manifest; \`veto show ID --attestation\` prints the signed envelope`);
  }
  const pems = await Promise.all(flags.key.map((key) => readText(key, io, KEY_FILE_BYTES)));
  const manifest = verifyEnvelope(envelope, pems);
  await assertSubject(manifest, flags, io);
  manifestPrinter(io, flags, "file")(manifest);
  const isAccepted = ["approved", ...(flags.accept ?? [])].includes(manifest.outcome);
  note(io, `The signature is good${isAccepted ? "" : `, but the outcome ${manifest.outcome} is not accepted`}.`);
  return isAccepted ? 0 : 1;
}

async function assertSubject({ subject, policy_digest, tenant }: Manifest, flags: VerifyFlags, io: Io): Promise<void> {
  const repo = flags.repo && normalizeRepo(validate(repoSchema, absoluteRepo(flags.repo, io.cwd), "--repo"));
  const patch = flags.patch && sha256(await readWhole(flags.patch, io, LIMITS.blobBytes));
  // Only its tree can show that a merge queue's build is the merge that the caller means.
  const merge = subject.after && flags.tree === undefined ? "a merge on top of other changes" : "a merge";
  const demands = [
    ["--head", wholeHash("--head", flags.head), subject.head],
    ["--base", wholeHash("--base", flags.base), subject.base],
    ["--tree", wholeHash("--tree", flags.tree), subject.tree],
    ["--merged", flags.merged && "a merge", subject.merged ? merge : "the head unmerged"],
    ["--repo", repo, subject.repo && normalizeRepo(subject.repo)],
    ["--patch", patch, subject.patch_digest],
    [
      "--policy-digest",
      flags.policyDigest
        ?.trim()
        .toLowerCase()
        .replace(/^(?!sha256:)/, "sha256:"),
      policy_digest,
    ],
    ["--tenant", flags.tenant, tenant],
  ];
  for (const [flag, wanted, signed] of demands) {
    // An empty value, as from an unset variable, is a demand that nothing meets.
    if (wanted === undefined || (wanted !== "" && wanted === signed)) continue;
    throw new InputError(
      `${flag} does not match: the manifest has ${signed ?? "none"}, not ${wanted || "an empty value"}`,
    );
  }
}

function wholeHash(flag: string, typed: string | undefined): string | undefined {
  const hash = typed?.trim().toLowerCase();
  if (hash === undefined || /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(hash)) return hash;
  throw new InputError(`${flag} takes a whole hash, as from git rev-parse: a ref can move, and a prefix can be forged`);
}
