// What the gateway needs to know of the worker's settings, and the settings that send a command's tools to the gateway.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { findProgram } from "@veto/installation";
import { unavailable } from "../fault.ts";
import { CARGO_SETTINGS, GRADLE_PROPERTIES, MAVEN_SETTINGS, YARN_SETTINGS } from "../view/mirrors.ts";
import type { NetworkSettings } from "../view/network.ts";
import { type HostRule, normalHost, parseHostRule } from "./addresses.ts";
import type { Upstream } from "./upstream.ts";

/** On the command's own loopback. It is fixed, so that nothing which an install writes differs from run to run. */
export const GATEWAY = { host: "127.0.0.1", port: 31_280 };
const GATEWAY_URL = `http://${GATEWAY.host}:${GATEWAY.port}`;
export const GATEWAY_VARIABLES = Object.fromEntries(
  ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "CARGO_HTTP_PROXY"].map((name) => [name, GATEWAY_URL]),
);
const PROXY_VARIABLE = /^((https?|all|ftp|no)_proxy|pip_proxy)$/i;
const PROXY_KEY = /^(proxy|https-proxy|noproxy)$/;
const REGISTRY_NAME = /registry|index|mirror|goproxy|gosumdb/i;
const MAVEN_PROXIES = /<proxies>.*<\/proxies>/s;

export interface GatewaySettings {
  /** The worker's registries and mirrors, and VETO_BOOTSTRAP_HOSTS. */
  listed: HostRule[];
  /** The registry that npm uses if none is set. Asking npm takes a while, so it is asked only before a refusal. */
  npmDefault(): Promise<HostRule[]>;
  upstreams: Upstream[];
}

interface Found {
  env: NodeJS.ProcessEnv;
  /** npm's settings, with their logins. */
  npm: Map<string, string>;
  /** What a networked command is given. */
  variables: Record<string, string>;
  mirrors: Record<string, string>;
}

export function readGatewaySettings(found: Found): GatewaySettings {
  const { env, npm } = found;
  let npmDefault: Promise<HostRule[]> | undefined;
  return {
    listed: [...operatorHosts(env), ...registryHosts(found)],
    npmDefault: () => (npmDefault ??= npm.has("registry") ? Promise.resolve([]) : askNpm(env)),
    upstreams: findUpstreams(found).filter(({ url }) => URL.canParse(url)),
  };
}

/** The same settings without the worker's proxies, and the files that name the gateway to tools that read no variable. */
export function throughGateway(
  { variables, npmrc, mounts }: NetworkSettings,
  mirrors: Record<string, string>,
): NetworkSettings & { files: Record<string, string> } {
  const without = (pattern: RegExp, settings: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(settings).filter(([name]) => !pattern.test(name)));
  const forEachScheme = (write: (scheme: string) => string): string => write("http") + write("https");
  const { host, port } = GATEWAY;
  const proxies = forEachScheme(
    (scheme) =>
      `<proxy><id>veto-${scheme}</id><protocol>${scheme}</protocol><host>${host}</host><port>${port}</port></proxy>`,
  );
  const maven = (mirrors[MAVEN_SETTINGS] ?? "<settings></settings>").replace(MAVEN_PROXIES, "");
  return {
    variables: without(PROXY_VARIABLE, variables),
    npmrc: without(PROXY_KEY, npmrc),
    mounts,
    files: {
      [MAVEN_SETTINGS]: maven.replace("</settings>", `<proxies>${proxies}</proxies></settings>`),
      [GRADLE_PROPERTIES]: forEachScheme(
        (scheme) => `systemProp.${scheme}.proxyHost=${host}\nsystemProp.${scheme}.proxyPort=${port}\n`,
      ),
      [YARN_SETTINGS]: (mirrors[YARN_SETTINGS] ?? "") + forEachScheme((scheme) => `${scheme}Proxy: ${GATEWAY_URL}\n`),
    },
  };
}

/** The hosts and ports of the web addresses in a text. */
export function hostsIn(text: string): HostRule[] {
  const urls = (text.match(/https?:\/\/[^\s"'<>,|]+/gi) ?? []).filter((url) => URL.canParse(url));
  return urls.flatMap((url) => {
    const { hostname, port, protocol } = new URL(url);
    const host = normalHost(hostname);
    return host ? [{ host, port: Number(port || (protocol === "https:" ? 443 : 80)) }] : [];
  });
}

function operatorHosts(env: NodeJS.ProcessEnv): HostRule[] {
  return wordsIn(env.VETO_BOOTSTRAP_HOSTS).map((entry, index) => {
    const rule = parseHostRule(entry);
    if (rule) return rule;
    throw unavailable(`entry ${index + 1} of VETO_BOOTSTRAP_HOSTS is neither HOST nor HOST:PORT`);
  });
}

function registryHosts({ npm, variables, mirrors }: Found): HostRule[] {
  const named = [...npm, ...Object.entries(variables)].filter(([name]) => REGISTRY_NAME.test(name));
  // Maven's own settings block plain HTTP with a mirror at 0.0.0.0.
  const maven = mirrors[MAVEN_SETTINGS]?.replace(/<mirror>.*?<\/mirror>/gs, (xml) =>
    xml.includes("<blocked>true") ? "" : xml,
  );
  const cargo = mirrors[CARGO_SETTINGS]?.replace(/^proxy = .*/m, "");
  return hostsIn([...named.map(([, value]) => value), maven, cargo].join("\n"));
}

async function askNpm(env: NodeJS.ProcessEnv): Promise<HostRule[]> {
  const npm = findProgram("npm", env);
  if (!npm) return [];
  const options = { env, cwd: "/", timeout: 60_000 };
  const answer = promisify(execFile)(npm, ["config", "get", "registry", "--no-update-notifier"], options);
  return answer.then(
    ({ stdout }) => hostsIn(stdout),
    () => [],
  );
}

/** Those of the usual variables come first. */
function findUpstreams({ env, npm, variables, mirrors }: Found): Upstream[] {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const maven = (mirrors[MAVEN_SETTINGS]?.match(/<proxy>.*?<\/proxy>/gs) ?? []).find(
    (xml) => !xml.includes("<active>false"),
  );
  const inMaven = (name: string): string | undefined => new RegExp(`<${name}>([^<]*)`).exec(maven ?? "")?.[1];
  const inGradle = (name: string): string | undefined =>
    new RegExp(`\\.${name}\\s*[=:]\\s*(\\S+)`).exec(mirrors[GRADLE_PROPERTIES] ?? "")?.[1];
  const ofAll: [Upstream["scheme"], string | undefined][] = [
    ["https", variable("https_proxy")],
    ["http", variable("http_proxy")],
    ["any", variable("all_proxy")],
  ];
  const ofOneTool = [
    npm.get("https-proxy"),
    npm.get("proxy"),
    // npm sends its HTTPS requests there too.
    variable("http_proxy"),
    variables.PIP_PROXY,
    /^proxy = "(.*)"/m.exec(mirrors[CARGO_SETTINGS] ?? "")?.[1],
    inMaven("host") && `${inMaven("host")}:${inMaven("port") ?? 8080}`,
    inGradle("proxyHost") && `${inGradle("proxyHost")}:${inGradle("proxyPort") ?? 80}`,
  ];
  const bypass = [
    variable("no_proxy"),
    npm.get("noproxy"),
    inMaven("nonProxyHosts"),
    inGradle("nonProxyHosts"),
  ].flatMap(wordsIn);
  const upstream = (scheme: Upstream["scheme"], address: string | undefined, isOfOneTool: boolean): Upstream[] => {
    if (!address || /^(false|null)$/.test(address)) return [];
    return [{ url: address.includes("://") ? address : `http://${address}`, scheme, bypass, isOfOneTool }];
  };
  return [
    ...ofAll.flatMap(([scheme, address]) => upstream(scheme, address, false)),
    ...ofOneTool.flatMap((address) => upstream("any", address, true)),
  ];
}

function wordsIn(list = ""): string[] {
  return list.split(/[\s,|]+/).filter(Boolean);
}
