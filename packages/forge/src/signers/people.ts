// What the producer asks about a person who has signed in through a forge.
import type { ForgeKind, Manifest } from "@veto/core";
import type { Forge } from "../contract.ts";
import { ifStatus } from "../http.ts";
import { openForge } from "../open.ts";
import { Connections } from "../registry/connections.ts";
import { watchOf } from "../registry/fetch-tokens.ts";
import type { Connection, StoreAccess, Watch } from "../registry/records.ts";
import { findSigners, findSignoffRight, findWithdrawable, type SignoffPlace, type SignoffRight } from "./rule.ts";

/** GitHub has no narrower scope that shows private repositories. A GitHub App ignores it, and has its own permissions. */
const OAUTH: Record<ForgeKind, { path: string; token: string; scope: string }> = {
  gitea: { path: "login/oauth", token: "access_token", scope: "read:user read:repository" },
  github: { path: "login/oauth", token: "access_token", scope: "repo" },
  gitlab: { path: "oauth", token: "token", scope: "read_api" },
};

export function oauthServer({ kind, url }: Pick<Connection, "kind" | "url">) {
  const site = url.replace(/\/+(api\/v\d\/*)?$/, "");
  const issuer = kind === "github" ? site.replace("://api.", "://") : site;
  const { path, token, scope } = OAUTH[kind];
  return {
    issuer,
    authorization_endpoint: `${issuer}/${path}/authorize`,
    token_endpoint: `${issuer}/${path}/${token}`,
    scope,
  };
}

function openAs({ kind, url }: Connection, token: string): Promise<Forge> {
  return openForge(kind, { url, credential: { token } });
}

/** The login of the token's owner. Throws ForgeError. */
export async function identify(connection: Connection, accessToken: string): Promise<string> {
  return (await openAs(connection, accessToken)).whoami();
}

/** A person may see a repository's issues and not its code, so this asks for a branch. */
export async function readableWatches(connection: Connection, accessToken: string, watches: Watch[]): Promise<Watch[]> {
  const forge = await openAs(connection, accessToken);
  const readable: Watch[] = [];
  for (const watch of watches.filter((one) => one.forge === connection.name)) {
    const repo = forge.repository(watch.repository);
    const reading = repo.describe().then(({ defaultBranch }) => repo.branch(defaultBranch));
    if (await reading.catch(ifStatus(401, 403, 404))) readable.push(watch);
  }
  return readable;
}

/** The pull request that a review is about. Any submitter can write labels, so they count only from the forge service. */
export async function findReviewedPull(
  access: StoreAccess,
  { tenant, submitter, task }: Manifest,
): Promise<{ watch: Watch; number: number } | undefined> {
  const number = Number(task.labels?.pull);
  const watch = task.kind === "commit" && (await watchOf(access, { tenant, address: task.repo }));
  return watch && submitter === `forge:${watch.forge}` && Number.isInteger(number) ? { watch, number } : undefined;
}

export interface Person {
  forge: string;
  login: string;
}

export async function openPlace(
  access: StoreAccess,
  manifest: Manifest,
  { forge }: Person,
): Promise<(SignoffPlace & { number: number }) | undefined> {
  const connections = new Connections(access);
  const found = await findReviewedPull(access, manifest);
  const connection = found?.watch.forge === forge && (await connections.get(forge));
  if (!connection) return undefined;
  return {
    connection,
    repo: (await connections.open(connection)).repository(found.watch.repository),
    number: found.number,
  };
}

/** The review's open items that the person may sign off. Throws ForgeError. */
export async function signableItems(access: StoreAccess, manifest: Manifest, person: Person): Promise<SignoffRight> {
  const place = await openPlace(access, manifest, person);
  const pull = await place?.repo.pull(place.number);
  if (!place || !pull)
    return { items: [], refusal: "only a pull request's review can be signed off under a forge's account" };
  const signers = await findSigners(place, manifest);
  return findSignoffRight(place, { pull, login: person.login, signers }, (name) => name);
}

/** The review's signed-off items that the person may withdraw. Throws ForgeError. */
export async function withdrawableItems(access: StoreAccess, manifest: Manifest, person: Person): Promise<string[]> {
  const place = await openPlace(access, manifest, person);
  return place ? findWithdrawable(place.repo, person.login, manifest.signoff?.given ?? []) : [];
}
