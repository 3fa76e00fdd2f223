// The one rule of who may sign off an item, on a pull request and on the page.
import { type Manifest, POLICY_FILE, type SignoffItem } from "@veto/core";
import { type ForgeRepository, isSameLogin, mayWrite, type Pull } from "../contract.ts";
import type { Connection } from "../registry/records.ts";
import { CODEOWNERS_PATHS, readCodeowners } from "./codeowners.ts";

/** In the policy's `signers`, it stands for every account that may write. */
const WRITERS = "writers";
const NAMED_AS_BOT = /(^|[-_.[])bot\]?$|^bot[-_.]/i;
const NAMES_SHOWN = 10;

/** Who may sign off one item, besides those who maintain the repository. */
export interface Signers {
  /** For each of its files, the owners. One person must be among those of every file. */
  owners: string[][];
  named: string[];
  anyWriter: boolean;
}

export interface SignoffPlace {
  repo: ForgeRepository;
  connection: Pick<Connection, "kind" | "account" | "bots">;
}

/** By the digests of the open items. The owners are the trusted commit's, so a change cannot name its own. */
export async function findSigners(
  { repo, connection }: SignoffPlace,
  manifest: Manifest,
): Promise<Map<string, Signers>> {
  const { subject, policy, signoff } = manifest;
  const trusted = subject.policy_from ?? subject.base;
  const needed = signoff?.needed ?? [];
  const file = trusted && needed.length > 0 ? await repo.firstFile(trusted, CODEOWNERS_PATHS[connection.kind]) : "";
  const ownersOf = readCodeowners(connection.kind, file ?? "");
  return new Map(
    needed.map((item) => {
      const files = item.files ?? (item.file === undefined ? [] : [item.file]);
      const signers = altersTheRules(item, files) ? [] : (policy?.signers ?? []);
      const named = signers.filter((name) => name !== WRITERS).map((name) => name.replace(/^@/, ""));
      return [item.item, { owners: files.map(ownersOf), named, anyWriter: signers.includes(WRITERS) }];
    }),
  );
}

function altersTheRules({ kind }: SignoffItem, files: string[]): boolean {
  return kind === "policy_changed" || files.some((file) => file === POLICY_FILE || /(^|\/)CODEOWNERS$/.test(file));
}

/** The owners who could answer for an item: none, if one of its files has none. */
export function ownersToAsk({ owners }: Signers): string[] {
  return owners.some((some) => some.length === 0) ? [] : [...new Set(owners.flat())];
}

/** Such as "`@ana`, `@acme/core` or a maintainer". `quote` marks a name as text. */
export function describeSigners(signers: Signers, quote: (name: string) => string): string {
  if (signers.anyWriter) return "anyone who may write";
  const list = (names: string[]): string[] => [
    ...names.slice(0, NAMES_SHOWN).map((name) => quote(`@${name}`)),
    ...(names.length > NAMES_SHOWN ? [`${names.length - NAMES_SHOWN} others`] : []),
  ];
  const owners = ownersToAsk(signers);
  const ownAll = signers.owners.every((some) => some.length === owners.length);
  const choices =
    ownAll || owners.length === 0
      ? list([...new Set([...owners, ...signers.named])])
      : [`an owner of all its files (among ${list(owners).join(", ")})`, ...list(signers.named)];
  return choices.length === 0 ? "a maintainer" : `${choices.join(", ")} or a maintainer`;
}

export interface SignoffRight {
  /** The digests of the items that the person may sign off. */
  items: string[];
  /** Why not the others, and who could. */
  refusal?: string;
}

export async function findSignoffRight(
  place: SignoffPlace,
  { pull, login, signers }: { pull: Pull; login: string; signers: Map<string, Signers> },
  quote: (name: string) => string,
): Promise<SignoffRight> {
  const bar = await whyBarred(place, pull, login);
  const maySign = bar ? async () => false : await personalRule(place.repo, login);
  const items: string[] = [];
  const others = new Set<string>();
  for (const [item, some] of signers) {
    if (await maySign(some)) items.push(item);
    else others.add(describeSigners(some, quote));
  }
  if (others.size === 0) return { items };
  const why = bar ?? `that account may not sign off ${items.length > 0 ? "the other items" : "these items"}`;
  return { items, refusal: `${why}; ask ${[...others].slice(0, 3).join(", and for others ")}` };
}

async function whyBarred({ repo, connection }: SignoffPlace, pull: Pull, login: string): Promise<string | undefined> {
  const isAmong = (logins: string[]): boolean => logins.some((one) => isSameLogin(one, login));
  if (isAmong([pull.author])) return "the author of a pull request cannot sign it off";
  if (
    isAmong([connection.account, ...(connection.bots ?? [])]) ||
    NAMED_AS_BOT.test(login) ||
    (await repo.isBot(login))
  ) {
    return "a bot cannot sign off";
  }
  if (isAmong(await repo.contributors(pull)))
    return "whoever pushed to a pull request or wrote a commit of it cannot sign it off";
  return undefined;
}

export async function personalRule(
  repo: ForgeRepository,
  login: string,
): Promise<(signers: Signers) => Promise<boolean>> {
  const role = await repo.role(login);
  const memberships = new Map<string, boolean>();
  async function isAmong(names: string[]): Promise<boolean> {
    if (names.some((name) => isSameLogin(name, login))) return true;
    for (const team of names) {
      if (!memberships.has(team)) memberships.set(team, await repo.isMember(login, team));
      if (memberships.get(team)) return true;
    }
    return false;
  }
  return async ({ owners, named, anyWriter }) => {
    if (role === "none") return false;
    if (role === "maintain" || (anyWriter && mayWrite(role)) || (await isAmong(named))) return true;
    for (const some of owners) if (!(await isAmong(some))) return false;
    return owners.length > 0;
  };
}

/** Of the sign-offs that hold, a person may withdraw their own, and a maintainer all. */
export async function findWithdrawable(
  repo: ForgeRepository,
  login: string,
  given: { item: string; by: string }[],
): Promise<string[]> {
  const isMaintainer = (await repo.role(login)) === "maintain";
  return given.filter(({ by }) => isMaintainer || isSameLogin(by, login)).map(({ item }) => item);
}
