// Which hosts an install may reach. Nothing here touches the network.
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

/** A name or an address, as `normalHost` writes it. */
export interface Target {
  host: string;
  port: number;
}

/** With no port, it covers every port. */
export interface HostRule {
  host: string;
  port?: number | undefined;
}

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");
/** Azure gives each machine its settings and keys at this address, which lies in a public range. */
const AZURE_HOST = "168.63.129.16";
const LOCALHOST = ["localhost", "127.0.0.1", "::1"];

/** One spelling for each host: in lower case, with no brackets and no final dot. Nothing for what is not a host. */
export function normalHost(text: string): string | undefined {
  const host = text.toLowerCase().replace(/^\[(.*)\]$/, "$1");
  if (isIP(host) && !host.includes("%")) return ipaddr.process(host).toString();
  return /^[\w-][\w.-]{0,252}$/.test(host) ? host.replace(/\.$/, "") : undefined;
}

/** Reads HOST or HOST:PORT. */
export function parseHostRule(text: string): HostRule | undefined {
  const [, name = "", digits] = isIP(text) ? [text, text] : (/^(\[.*\]|[^:]*)(?::(\d+))?$/.exec(text) ?? []);
  const host = normalHost(name);
  const port = digits === undefined ? undefined : Number(digits);
  if (host === undefined || port === 0 || (port ?? 0) > 65_535) return undefined;
  return { host, port };
}

export function formatTarget({ host, port }: Target): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

export function isInNetwork(address: string, cidr: string): boolean {
  if (!isIP(address) || !ipaddr.isValidCIDR(cidr)) return false;
  const [parsed, network] = [ipaddr.process(address), ipaddr.parseCIDR(cidr)];
  return parsed.kind() === network[0].kind() && parsed.match(network);
}

/** `ownNetworks` are those of the worker's interfaces, which are private to it whatever their range. */
export function isPublic(address: string, ownNetworks: string[] = []): boolean {
  if (!isIP(address) || ownNetworks.some((cidr) => isInNetwork(address, cidr))) return false;
  const parsed = ipaddr.process(address);
  if (parsed.kind() === "ipv4") return parsed.range() === "unicast" && parsed.toString() !== AZURE_HOST;
  if (parsed.match(NAT64)) return isPublic(parsed.toByteArray().slice(12).join("."), ownNetworks);
  return parsed.match(GLOBAL_IPV6) && parsed.range() === "unicast";
}

export function isLocalhost(host: string): boolean {
  return LOCALHOST.includes(host);
}

export function isListed({ host, port }: Target, rules: HostRule[]): boolean {
  const isSameHost = (rule: HostRule): boolean => rule.host === host || (isLocalhost(rule.host) && isLocalhost(host));
  return rules.some((rule) => isSameHost(rule) && (rule.port ?? port) === port);
}

/** A listed name may resolve to anything. Any other may resolve only to addresses that are public or listed. */
export function mayReach(target: Target, addresses: string[], rules: HostRule[], ownNetworks: string[] = []): boolean {
  const isAllowed = (address: string): boolean =>
    isPublic(address, ownNetworks) || isListed({ host: normalHost(address) ?? "", port: target.port }, rules);
  return isListed(target, rules) || addresses.every(isAllowed);
}
