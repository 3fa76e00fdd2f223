// The credentials in a change's files: to ask about those that it adds, and to keep all of them out of what Veto writes.
import { setImmediate } from "node:timers/promises";
import { type Credential, credentialsIn, isExample, isLockfile, isProse, maskFor } from "@veto/edits";
import type { Side } from "@veto/workspace";
import type { RepositoryContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import type { Question } from "./findings.ts";
import { oncePerChange } from "./once.ts";

type Found = Credential & { file: ChangedPath };

const scan = oncePerChange(async (context: RepositoryContext): Promise<Record<Side, Found[]>> => {
  const [base, head] = [await scanSide(context, "base"), await scanSide(context, "head")];
  return { base, head };
});

async function scanSide({ change, testSide }: RepositoryContext, side: Side): Promise<Found[]> {
  const files = new Map(change.changes.map((file) => [side === "base" ? file.from : file.to, file]));
  const found: Found[] = [];
  for (const { path, text } of await change.sources[side].read([...files.keys()].flatMap((path) => path ?? []))) {
    await setImmediate();
    const holdsSamples = testSide.looksLikeTest(path) || isProse(path) || isExample(path);
    for (const credential of await credentialsIn(path, text)) {
      const isSample =
        credential.isGuess && (holdsSamples || (isLockfile(path) && !credential.secrets[0]?.includes(":")));
      if (!isSample) found.push({ ...credential, file: files.get(path) ?? {} });
    }
  }
  return found;
}

/** A credential that the change removes, or only stands beside, shows in its diff too. */
export async function masksFor(
  context: RepositoryContext,
): Promise<{ mask(text: string): string; maskBytes(bytes: Uint8Array): Uint8Array } | undefined> {
  const { base, head } = await scan(context);
  const secrets = [...base, ...head].flatMap((credential) => credential.secrets);
  if (secrets.length === 0) return undefined;
  // Latin-1 gives every byte back as it was.
  const maskLatin1 = maskFor(secrets.map((secret) => Buffer.from(secret).toString("latin1")));
  const maskBytes = (bytes: Uint8Array): Buffer =>
    Buffer.from(maskLatin1(Buffer.from(bytes).toString("latin1")), "latin1");
  return { mask: maskFor(secrets), maskBytes };
}

export async function questionsOnCredentials(context: RepositoryContext): Promise<Question[]> {
  const { base, head } = await scan(context);
  const known = new Set(base.flatMap(({ secrets }) => secrets));
  const added = new Map<ChangedPath, Found[]>();
  for (const found of head.filter(({ secrets }) => secrets.some((secret) => !known.has(secret)))) {
    if (!added.get(found.file)?.push(found)) added.set(found.file, [found]);
  }
  const questions: Question[] = [];
  for (const [file, found] of added) {
    const mask = maskFor(found.flatMap(({ secrets }) => secrets));
    const lines = (await context.change.hunks(file)).flatMap(({ added, newLine }) =>
      added.flatMap((text, index) => (mask(text) === text ? [] : newLine + index)),
    );
    const what = [...new Set(found.map((credential) => credential.what))].join(" and ");
    const message = `It adds what looks like ${what}. If that is real, revoke it: the commit holds it, whatever comes next.`;
    questions.push({ kind: "secret_added", file, message, lines: lines.length > 0 ? lines : undefined });
  }
  return questions;
}
