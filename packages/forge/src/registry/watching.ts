import { type GateCheck, InputError, POLICY_FILE, repoSchema, sha256, validate, type WatchRequest } from "@veto/core";
import type { Forge, ForgeRepository, RepositoryInfo } from "../contract.ts";
import { cannot, ForgeError, quoteAnswer } from "../http.ts";
import { Connections } from "./connections.ts";
import { setFetchToken, watchOf } from "./fetch-tokens.ts";
import { Freezes } from "./freezes.ts";
import { type Connection, type StoreAccess, type Watch, watchKey } from "./records.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** How a repository is watched. */
export type WatchOptions = Omit<WatchRequest, "repository"> & { public_url: string };

/** Starts and stops the watching of one forge's repositories, and checks their settings. Its methods throw InputError. */
export class Watching {
  readonly #access: StoreAccess;
  readonly #connection: Connection;
  readonly #forge: Forge;

  constructor(access: StoreAccess, connection: Connection, forge: Forge) {
    this.#access = access;
    this.#connection = connection;
    this.#forge = forge;
  }

  async watch(name: string, options: WatchOptions): Promise<{ watch: Watch; warnings: string[] }> {
    const { name: forge, tenant } = this.#connection;
    const { fetch_token } = await this.#credentials();
    const repo = this.#forge.repository(name);
    const info = await repo.describe().catch(cannot(`find ${name}`));
    const { name: repository, address } = info;
    if (!/^https?:\/\//.test(validate(repoSchema, address, "the forge's address of the repository"))) {
      throw new InputError(
        `the forge gives ${address} as the repository's address, and only http and https are fetched`,
      );
    }
    const { public_url, shadow, webhook } = options;
    const watch: Watch = { schema: "veto.watch.v1", forge, tenant, repository, address, public_url, shadow, webhook };
    const before = await watchOf(this.#access, watch);
    if (before && before.polls !== true) await repo.removeHook(hookAddress(before)).catch(() => undefined);
    const whyPolled = webhook === false ? undefined : await this.#installHook(repo, watch);
    watch.polls = webhook === false || whyPolled !== undefined;
    const token = fetch_token ?? (await repo.mintReadToken?.().catch(cannot(`make a token that reads ${name}`)));
    await setFetchToken(this.#access, watch, token);
    await this.#access.store().records("watches").put(watchKey(watch), watch);
    const warnings = [
      whyPolled && `${repository} is polled, since it has no webhook: ${whyPolled}`,
      info.isPrivate &&
        !token &&
        `${repository} is private and ${forge} has no --fetch-token-file, so workers need git credentials of their own`,
      options.protect && (await protect(repo, info)),
    ];
    return { watch, warnings: warnings.filter((warning) => typeof warning === "string") };
  }

  /** A forge that is gone for good must not keep its repositories watched, so the webhook is removed only if it can be. */
  async unwatch(watch: Watch): Promise<void> {
    const store = this.#access.store();
    for (const collection of ["watches", "queues", "freezes"])
      await store.records(collection).put(watchKey(watch), null);
    await setFetchToken(this.#access, watch, undefined);
    const repo = this.#forge.repository(watch.repository);
    if (watch.polls !== true) await repo.removeHook(hookAddress(watch)).catch(() => undefined);
  }

  /** Watches a repository again as it was, at the fleet's present address and under its present name. */
  async renew(watch: Watch, public_url: string): Promise<void> {
    const { watch: now } = await this.watch(watch.repository, {
      shadow: watch.shadow,
      webhook: watch.webhook,
      public_url,
    });
    if (watchKey(now) === watchKey(watch)) return;
    const [queues, freezes] = [this.#access.store().records("queues"), new Freezes(this.#access)];
    await queues.put(watchKey(now), (await queues.get(watchKey(watch))) ?? null);
    await freezes.put(now, await freezes.of(watch));
    // Under both names it is the same webhook, which has to stay.
    await this.unwatch({ ...watch, polls: true });
  }

  async reviveHook(watch: Watch): Promise<void> {
    const repo = this.#forge.repository(watch.repository);
    if (!watch.polls && (await repo.isHookDisabled?.(hookAddress(watch)))) await this.#installHook(repo, watch);
  }

  async check({ repository, shadow }: Watch): Promise<GateCheck> {
    if (shadow) return { repository, gaps: ["It is watched in shadow, so Veto stops nothing."] };
    const repo = this.#forge.repository(repository);
    const findGaps = async (): Promise<string[]> => {
      const { defaultBranch } = await repo.describe();
      if (await hasPolicy(repo, defaultBranch)) return repo.gate.gaps(defaultBranch);
      return [`${defaultBranch} has no ${POLICY_FILE}, so it is reviewed in shadow and Veto stops nothing.`];
    };
    const gaps = await findGaps().catch((error: unknown) => [`Its settings cannot be read: ${whyRefused(error)}`]);
    return { repository, gaps };
  }

  /** Keeps an `OWNER/*` from taking up again what is being unwatched. Returns whether one was removed whole. */
  async stopFollowing(pattern: string): Promise<boolean> {
    let isRemoved = false;
    for (const settings of await new Connections(this.#access).ownerWatches(this.#connection.name)) {
      const { owner, except } = settings;
      const isWhole = isNamedBy(`${owner}/*`, pattern);
      if (isWhole) await this.putOwner(owner, undefined);
      else if (isNamedBy(pattern, `${owner}/*`))
        await this.putOwner(owner, { ...settings, except: [...except, pattern] });
      isRemoved ||= isWhole;
    }
    return isRemoved;
  }

  /** With `undefined`, later repositories of that owner are no longer watched. */
  async putOwner(owner: string, settings: (WatchOptions & { except: string[] }) | undefined): Promise<void> {
    const forge = this.#connection.name;
    const record = settings && { schema: "veto.owner-watch.v1", ...settings, forge, owner };
    const key = sha256(`${forge}\n${owner.toLowerCase()}`).slice(-32);
    await this.#access
      .store()
      .records("owner-watches")
      .put(key, record ?? null);
  }

  /** The owner's repositories that the forge has, but for those named. */
  async repositories(owner: string, except: string[]): Promise<string[]> {
    const names = await this.#forge.repositories(owner).catch(cannot(`list the repositories of ${owner}`));
    return names.filter((name) => !except.some((other) => isNamedBy(name, other)));
  }

  /** Those of them that are not watched yet. One that is watched under its former name keeps its own settings. */
  async unwatched(owner: string, except: string[]): Promise<string[]> {
    const names = await this.repositories(owner, except);
    const watches = await new Connections(this.#access).watches(this.#connection.name);
    const watched = new Set(watches.map(({ repository }) => repository));
    for (const { repository } of watches) {
      if (!isNamedBy(repository, `${owner}/*`) || names.includes(repository)) continue;
      const present = await this.#forge.repository(repository).describe().catch(whyRefused);
      if (typeof present !== "string") watched.add(present.name);
    }
    return names.filter((name) => !watched.has(name));
  }

  #credentials() {
    return new Connections(this.#access).credentialsOf(this.#connection);
  }

  /** Returns why there is none, if the forge refuses it or could not call it. */
  async #installHook(repo: ForgeRepository, watch: Watch): Promise<string | undefined> {
    const isLocal = (url: string): boolean => LOOPBACK.test(new URL(url).hostname);
    if (isLocal(watch.public_url) && !isLocal(this.#connection.url)) {
      return `the forge cannot reach ${watch.public_url}; VETO_PUBLIC_URL sets another address`;
    }
    const installing = repo.installHook(hookAddress(watch), (await this.#credentials()).hook_secret);
    return installing.then(() => undefined, whyRefused);
  }
}

/** The owner of `OWNER/*`. */
export function ownerIn(pattern: string): string | undefined {
  return pattern.endsWith("/*") ? pattern.slice(0, -2) : undefined;
}

/** `pattern` is OWNER/REPO or `OWNER/*`, which on GitLab includes the subgroups. Letter case does not count. */
export function isNamedBy(repository: string, pattern: string): boolean {
  const [name, wanted] = [repository.toLowerCase(), pattern.toLowerCase()];
  return ownerIn(wanted) ? name.startsWith(wanted.slice(0, -1)) : name === wanted;
}

export function hookAddress({ public_url, forge }: Pick<Watch, "public_url" | "forge">): string {
  return `${public_url}/hooks/${forge}`;
}

async function hasPolicy(repo: ForgeRepository, branch: string): Promise<boolean> {
  const found = await repo.branch(branch);
  return found !== undefined && (await repo.firstFile(found.tip, [POLICY_FILE])) !== undefined;
}

/** Returns why the branch was left as it is. With no policy Veto sets no status, so the rule would stop every merge. */
async function protect(repo: ForgeRepository, { name, defaultBranch }: RepositoryInfo): Promise<string | undefined> {
  const whyNot = (await hasPolicy(repo, defaultBranch).catch(cannot(`read ${name}`)))
    ? await repo.gate.protect(defaultBranch).then(() => undefined, whyRefused)
    : `it has no ${POLICY_FILE}`;
  return whyNot && `${defaultBranch} of ${name} was not protected: ${whyNot}`;
}

/** For `catch`: the forge's words if it refuses. An outage is no refusal. */
function whyRefused(error: unknown): string {
  const isRefusal = error instanceof ForgeError && [400, 403, 404, 409, 422].includes(error.status ?? 0);
  return isRefusal ? quoteAnswer(error) : cannot("go on")(error);
}
