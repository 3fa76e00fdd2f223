// The worker's own proxy, through which the gateway passes on what it allows.
import { formatTarget, isInNetwork, isLocalhost, isPublic, normalHost, type Target } from "./addresses.ts";

export interface Upstream {
  /** With its login, which no command sees. */
  url: string;
  scheme: "http" | "https" | "any";
  /** As in NO_PROXY, or in Java's nonProxyHosts. */
  bypass: string[];
  /** Only one tool is set up with it, so the private mirrors of the others do not go through it. */
  isOfOneTool: boolean;
}

/** The URL of the first proxy that serves the scheme, unless the target bypasses that one. */
export function chooseUpstream(
  upstreams: Upstream[],
  scheme: "http" | "https",
  target: Target,
  addresses: string[],
): string | undefined {
  const upstream = upstreams.find((one) => one.scheme === scheme || one.scheme === "any");
  if (!upstream || isLocalhost(target.host)) return undefined;
  if (upstream.isOfOneTool && !addresses.every((address) => isPublic(address))) return undefined;
  return upstream.bypass.some((pattern) => bypasses(pattern.toLowerCase(), target)) ? undefined : upstream.url;
}

function bypasses(pattern: string, target: Target): boolean {
  if (pattern.endsWith("*")) return target.host.startsWith(pattern.slice(0, -1));
  if (pattern.includes("/")) return isInNetwork(target.host, pattern);
  const domain = pattern.replace(/^\*?\.?/, "");
  const suffix = `.${normalHost(domain) ?? domain}`;
  return [target.host, formatTarget(target)].some((name) => `.${name}`.endsWith(suffix));
}
