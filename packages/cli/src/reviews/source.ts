import { clientFromEnv, tokenFromEnv, type VetoClient, VetoError } from "@veto/client";
import { errnoOf, InputError, type Manifest } from "@veto/core";
import type { Io } from "../io.ts";
import { connect, waitFor } from "./fleet.ts";
import type { SandboxFlags } from "./local/checker.ts";
import { commandLine, note } from "./output/lines.ts";
import type { Source } from "./source-contract.ts";

export interface SourceFlags extends SandboxFlags {
  local?: boolean;
}

export async function withSource<Result>(
  io: Io,
  flags: SourceFlags,
  work: (source: Source) => Promise<Result>,
): Promise<Result> {
  const source =
    !flags.local && (await hasFleet(io))
      ? fleetSource(await connect(io), io)
      : await (await import("./local/source.ts")).localSource(io, flags);
  try {
    if (flags.unsafeNoSandbox && source.origin === "fleet") throw new InputError("--unsafe-no-sandbox needs --local");
    return await work(source);
  } finally {
    source.close();
  }
}

/** A fleet that was named and is down must be an error: the local store would answer for other reviews. */
async function hasFleet(io: Io): Promise<boolean> {
  if (io.env.VETO_URL) return true;
  if ((await tokenFromEnv(io.env)) === undefined) return false;
  const client = await clientFromEnv(io.env, { retryForMs: 0 });
  const isDown = await client.me().then(
    () => false,
    (error: unknown) => error instanceof VetoError && errnoOf(error.cause) === "ECONNREFUSED",
  );
  if (isDown) note(io, `No fleet is running at ${client.url}, so this machine's store is used.`);
  return !isDown;
}

function fleetSource(client: VetoClient, io: Io): Source {
  return {
    origin: "fleet",
    get: (id) => client.get(id),
    follow: (id) => client.follow(id),
    attestation: (id) => client.attestation(id),
    blob: (digest) => client.blob(digest),
    listAll: (filter) => client.listAll(filter),
    series: (name) => client.series(name),
    keys: () => client.keys(),
    secrets: (filter) => client.secrets(filter),
    setSecret: (request) => client.setSecret(request),
    removeSecret: (key) => client.removeSecret(key),
    flakyTests: (repo) => client.flakyTests(repo),
    addFlakyTest: (request) => client.addFlakyTest(request),
    removeFlakyTest: (key) => client.removeFlakyTest(key),
    signOff: async (id, request) => waitFor(client, (await client.signOff(id, request)).id, io),
    withdrawSignoff: async (id, request) => waitFor(client, (await client.withdrawSignoff(id, request)).id, io),
    audit: (filter) => client.audit(filter),
    wait: (id) => waitFor(client, id, io),
    async review(task) {
      const [receipt] = await client.submit(task);
      return waitFor(client, receipt?.id ?? "", io);
    },
    close() {},
  };
}

/** The manifest of a review that must have finished. */
export async function finished(source: Source, id: string): Promise<Manifest> {
  const { state, manifest } = await source.get(id);
  if (manifest) return manifest;
  throw new InputError(`the review is still ${state}; wait for it with ${commandLine("show --wait", id)}`);
}
