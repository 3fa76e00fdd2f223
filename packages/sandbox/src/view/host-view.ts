import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { stringify } from "ini";
import type { SandboxOptions } from "../contract.ts";
import { unavailable } from "../fault.ts";
import { namesIn } from "../if-present.ts";
import { GATEWAY_VARIABLES, type GatewaySettings, readGatewaySettings, throughGateway } from "../network/settings.ts";
import { outermost, USER } from "./layout.ts";
import { mirrorFiles } from "./mirrors.ts";
import { networkSettings } from "./network.ts";
import { npmrcFiles, readNpmSettings } from "./npmrc.ts";
import { SYSTEM_FOLDERS, systemSettings } from "./system-folders.ts";
import { findToolchain } from "./toolchain.ts";

const HOME_SECRETS = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".config", ".netrc", ".git-credentials", ".gitconfig"],
  ...[".npmrc", ".yarnrc.yml", ".pypirc", ".pip"],
  ...[
    ".cargo/credentials.toml",
    ".cargo/config.toml",
    ".m2/settings.xml",
    ".gradle/gradle.properties",
    ".local/share/keyrings",
  ],
];
const PREFIX_SECRETS = ["etc/npmrc", "etc/gitconfig", "etc/pip.conf", "pip.conf", ".condarc", "conf/settings.xml"];
const SYSTEM_SECRETS = ["/usr/local/etc/redis", "/usr/local/etc/redis.conf", "/etc/maven/settings.xml"];

/** For an image that sets none, as in Docker. */
const IMAGE_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** What a command is shown of the host. */
export interface View {
  /** Read-only, each at its own path. */
  mounts: string[];
  variables: Record<string, string>;
  npmrc: string;
  /** Further files among its private folders, which replace those of `mirrors`. */
  files: Record<string, string>;
}

export interface HostView {
  offline: View;
  online: View;
  /** The same without the host's system and toolchain, for commands that run in an image. */
  inImage: { offline: View; online: View };
  /** Covered wherever a mount would show them. */
  hidden: string[];
  /** Covered too, unless the operator mounts that very path. */
  secrets: string[];
  /** Offline commands need these too, since Maven and Cargo file a download under its source. */
  mirrors: Record<string, string>;
  gateway: GatewaySettings;
  programFolders: string[];
  /** The package managers that corepack has fetched: its folder, and their paths in it. */
  corepack: { folder: string; entries: string[] };
}

export function inspectHost({ env, hidden = [], scratch, unsafe }: SandboxOptions): HostView {
  const home = resolve(env.HOME || homedir());
  const toolchain = findToolchain(env, home);
  const npm = readNpmSettings(env, home);
  const direct = networkSettings(env, home, npm);
  const mirrors = mirrorFiles(env, home, direct.npmrc.registry);
  const network = unsafe ? { ...direct, files: {} } : throughGateway(direct, mirrors);
  // Without it, node-gyp downloads headers that the toolchain already has.
  const headers = npm.has("nodedir") ? { nodedir: npm.get("nodedir") } : {};
  const operator = operatorVariables(env);
  const present = (paths: string[]): string[] => outermost(paths.filter((path) => existsSync(path)));
  const viewsWith = (system: string[], selectors: Record<string, string>, npmrc: object): HostView["inImage"] => {
    const mounts = [...system, ...operatorMounts(env)];
    const variables = { LANG: "C.UTF-8", CI: "true", USER: USER.name, LOGNAME: USER.name, ...selectors };
    return {
      offline: { mounts: present(mounts), variables: { ...variables, ...operator }, npmrc: npmrcOf(npmrc), files: {} },
      online: {
        mounts: present([...mounts, ...network.mounts]),
        variables: { ...variables, ...network.variables, ...operator, ...(!unsafe && GATEWAY_VARIABLES) },
        npmrc: npmrcOf({ ...npmrc, ...network.npmrc }),
        files: network.files,
      },
    };
  };
  return {
    ...viewsWith([...SYSTEM_FOLDERS, ...systemSettings(), ...toolchain.mounts], toolchain.variables, headers),
    inImage: viewsWith([], { PATH: IMAGE_PATH }, {}),
    hidden: [scratch, ...hidden].map((path) => resolve(path)),
    secrets: present([
      ...SYSTEM_SECRETS,
      ...npmrcFiles(env, home),
      ...HOME_SECRETS.map((name) => join(home, name)),
      ...["/usr", "/usr/local", ...new Set(toolchain.mounts)].flatMap((prefix) =>
        PREFIX_SECRETS.map((name) => join(prefix, name)),
      ),
    ]),
    mirrors,
    gateway: readGatewaySettings({ env, npm, variables: { ...direct.variables, ...operator }, mirrors }),
    programFolders: toolchain.folders,
    corepack: corepackCache(env, home),
  };
}

/** npm would otherwise ask the registry for news of itself, from a home that never remembers the answer. */
function npmrcOf(settings: object): string {
  return stringify({ "update-notifier": false, ...settings });
}

function listIn(value = ""): string[] {
  return value
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

function operatorMounts(env: NodeJS.ProcessEnv): string[] {
  return listIn(env.VETO_SANDBOX_MOUNTS).map((path) => {
    if (isAbsolute(path) && resolve(path) !== "/" && existsSync(path)) return resolve(path);
    throw unavailable(`VETO_SANDBOX_MOUNTS names ${path}; each entry must be an absolute path below / that exists`);
  });
}

/** NAME passes the worker's value, if it has one. NAME=VALUE sets another. */
function operatorVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const [index, item] of listIn(env.VETO_SANDBOX_ENV).entries()) {
    const [, name, given] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(item) ?? [];
    if (!name) throw unavailable(`entry ${index + 1} of VETO_SANDBOX_ENV is neither NAME nor NAME=VALUE`);
    const value = given ?? env[name];
    if (value !== undefined) variables[name] = value;
  }
  return variables;
}

function corepackCache(env: NodeJS.ProcessEnv, home: string): HostView["corepack"] {
  const folder = env.COREPACK_HOME || join(env.XDG_CACHE_HOME || join(home, ".cache"), "node/corepack");
  const versions = ["v1/npm", "v1/pnpm", "v1/yarn"].flatMap((manager) =>
    namesIn(join(folder, manager)).map((version) => join(manager, version)),
  );
  return { folder, entries: versions };
}
