import type { LookupAddress } from "node:dns";
import dns from "node:dns/promises";
import type { LookupFunction } from "node:net";
import { networkInterfaces } from "node:os";
import type { Hosts } from "../contract.ts";
import { orUndefined } from "../if-present.ts";
import { formatTarget, mayReach, type Target } from "./addresses.ts";
import type { GatewaySettings } from "./settings.ts";
import { chooseUpstream } from "./upstream.ts";

const MAX_LISTED = 100;
const MAX_NAMES = 10_000;

export type Route =
  | { kind: "refused" }
  | { kind: "unknown" }
  | { kind: "upstream"; url: string }
  /** `lookup` gives the addresses that were checked, so that a second answer from DNS cannot replace them. */
  | { kind: "direct"; lookup: LookupFunction };

/** Decides where one command's connections go, and keeps the record of them. */
export class Router {
  readonly #settings: GatewaySettings;
  readonly #ownNetworks = Object.values(orUndefined(networkInterfaces) ?? {}).flatMap((addresses = []) =>
    addresses.flatMap(({ cidr }) => cidr ?? []),
  );
  readonly #resolved = new Map<string, Promise<LookupAddress[]>>();
  readonly #seen = { reached: new Set<string>(), refused: new Set<string>(), failed: new Set<string>() };
  /** A connection that has had no answer may only have been given up, so it is a failure only if no other had one. */
  readonly #tried = new Set<string>();

  constructor(settings: GatewaySettings) {
    this.#settings = settings;
  }

  /** With no scheme, the connection is one that the command makes without a proxy. */
  async route(target: Target, scheme?: "http" | "https"): Promise<Route> {
    const { listed, npmDefault, upstreams } = this.#settings;
    const found = await this.#resolve(target.host);
    const addresses = found.map(({ address }) => address);
    const isAllowed =
      mayReach(target, addresses, listed, this.#ownNetworks) ||
      mayReach(target, addresses, await npmDefault(), this.#ownNetworks);
    if (!isAllowed) {
      this.note("refused", target);
      return { kind: "refused" };
    }
    if (this.#tried.size < MAX_LISTED) this.#tried.add(formatTarget(target));
    // Behind a proxy, the worker often cannot resolve public names itself.
    const url = scheme && chooseUpstream(upstreams, scheme, target, addresses);
    if (url) return { kind: "upstream", url };
    const [first] = found;
    if (!first) return { kind: "unknown" };
    return {
      kind: "direct",
      lookup: (_name, { all }, done) => process.nextTick(done, null, all ? found : first.address, first.family),
    };
  }

  note(what: keyof Hosts, target: Target): void {
    if (this.#seen[what].size < MAX_LISTED) this.#seen[what].add(formatTarget(target));
  }

  hosts(): Hosts {
    const { reached, refused, failed } = this.#seen;
    const silent = [...this.#tried].filter((host) => !reached.has(host));
    return {
      reached: [...reached].sort(),
      refused: [...refused].sort(),
      failed: [...new Set([...failed, ...silent])].slice(0, MAX_LISTED).sort(),
    };
  }

  /** Empty for a name that does not resolve, which is asked again the next time. */
  #resolve(host: string): Promise<LookupAddress[]> {
    if (this.#resolved.size >= MAX_NAMES) this.#resolved.clear();
    const found =
      this.#resolved.get(host) ??
      dns.lookup(host, { all: true }).catch(() => {
        this.#resolved.delete(host);
        return [];
      });
    this.#resolved.set(host, found);
    return found;
  }
}

export function refusalText(host: string): string {
  return `${host} is on a private network or on loopback, so the install may not reach it. To allow it, add it to VETO_BOOTSTRAP_HOSTS on the worker.`;
}
