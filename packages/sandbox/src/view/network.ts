// The settings that a networked command needs to reach its registry, with no credential among them.
import { readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { parse } from "ini";
import { orUndefined, textOf } from "../if-present.ts";

const ADDRESSES = new RegExp(
  `^(${[
    "(HTTPS?|ALL|FTP|NO)_PROXY",
    "COREPACK_NPM_REGISTRY|YARN_REGISTRY|YARN_NPM_REGISTRY_SERVER",
    "(PIP|UV)_(EXTRA_)?INDEX_URL|PIP_TRUSTED_HOST|PIP_PROXY|UV_DEFAULT_INDEX",
    "GOPROXY|GOSUMDB|GONOSUMDB|GONOPROXY|GOPRIVATE",
  ].join("|")})$`,
  "i",
);
const AUTHORITIES =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT|(GIT_SSL|CARGO_HTTP)_CAINFO)$/;
const NPM_ADDRESSES = /^((@[\w.-]+:)?registry|proxy|https-proxy|noproxy|strict-ssl|replace-registry-host|ca|cafile)$/;
/** A password may hold a bare slash, and a path may hold an @. A colon that starts no port tells the two apart. */
const LOGIN = /^([a-z][\w+.-]*:\/\/)?(?:[^/[]*:(?!\/\/|\d+\/).*|[^/]*)@/i;
const PIP_KEYS = ["index-url", "extra-index-url", "trusted-host", "proxy", "cert"];

export interface NetworkSettings {
  variables: Record<string, string>;
  /** Lines for the private home's .npmrc. */
  npmrc: Record<string, string>;
  mounts: string[];
}

export function networkSettings(env: NodeJS.ProcessEnv, home: string, npm: Map<string, string>): NetworkSettings {
  const variables: Record<string, string> = {};
  const mounts = [npm.get("cafile") ?? ""];
  // Corepack reads no npmrc, and would miss its mirror.
  const implied = { COREPACK_NPM_REGISTRY: npm.get("registry")?.replace(/\/$/, "") };
  for (const [name, value] of Object.entries({
    ...implied,
    ...goVariables(env, home),
    ...pipVariables(env, home),
    ...env,
  })) {
    if (value && ADDRESSES.test(name)) variables[name] = withoutCredentials(value);
    if (value && AUTHORITIES.test(name)) {
      variables[name] = value;
      mounts.push(...value.split(":"));
    }
  }
  const lines = [...npm].filter(([key]) => NPM_ADDRESSES.test(key));
  const npmrc = Object.fromEntries(
    lines.map(([key, value]) => [key, /^ca(file)?$/.test(key) ? value : withoutCredentials(value)]),
  );
  return { variables, npmrc, mounts: mounts.filter(isAbsolute) };
}

/** Takes the login and the query from each address of a list. Proxies are often written with no scheme. */
export function withoutCredentials(addresses: string): string {
  return addresses
    .split(/(\s+|[,|](?=[a-z][\w+.-]*:\/\/))/i)
    .map((address) => address.replace(LOGIN, "$1").replace(/\?.*/, ""))
    .join("");
}

/** What `go env -w` wrote. */
function goVariables(env: NodeJS.ProcessEnv, home: string): Record<string, string> {
  const text = textOf(env.GOENV || join(env.XDG_CONFIG_HOME || join(home, ".config"), "go/env"));
  return Object.fromEntries([...text.matchAll(/^\uFEFF?(GO\w+)=(\S*)/gm)].map(([, name, value]) => [name, value]));
}

function pipVariables(env: NodeJS.ProcessEnv, home: string): Record<string, string> {
  const variables: Record<string, string> = {};
  const files = ["/etc/pip.conf", join(home, ".pip/pip.conf"), join(home, ".config/pip/pip.conf"), env.PIP_CONFIG_FILE];
  for (const file of files) {
    const sections = parse(new TextDecoder().decode(orUndefined(() => readFileSync(file ?? ""))));
    for (const key of PIP_KEYS) {
      const value: unknown = sections.install?.[key] ?? sections.global?.[key];
      if (typeof value === "string") variables[`PIP_${key.toUpperCase().replaceAll("-", "_")}`] = value;
    }
  }
  return variables;
}
