// Finds what the programs on the worker's PATH need, and nothing that merely lies beside them.
import { existsSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { toolsFolder } from "@veto/installation";
import { orUndefined } from "../if-present.ts";
import { SYSTEM_PATH } from "../system.ts";
import { isWithin, realPathOf } from "./layout.ts";
import { SYSTEM_FOLDERS } from "./system-folders.ts";

/** The parts of an installation prefix. Its other contents may be anything, as when a project's bin/ is on PATH. */
const PREFIX_PARTS = ["lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"];
/** A prefix that holds one of these is a toolchain through and through: conda, a JDK, Go, Maven, Volta. */
const WHOLE_PREFIX_MARKS = ["conda-meta", "lib/modules", "pkg/tool", "bin/m2.conf", "tools/image"];
/** No folder that is or holds one of these counts as a toolchain, whatever PATH says. */
const PERSONAL = [".", ".cache", ".config", ".local/share", ".local/state"];
const SHARED = ["/tmp", "/etc", "/run", "/var/lib"];
const MAX_LINK_HOPS = 8;

/** Version managers find their installations through HOME, which is another folder inside. */
const MANAGER_ROOTS: Record<string, string> = {
  RUSTUP_HOME: ".rustup",
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  NODENV_ROOT: ".nodenv",
  ASDF_DATA_DIR: ".asdf",
  VOLTA_HOME: ".volta",
  MISE_DATA_DIR: ".local/share/mise",
};
const SELECTORS = /^((PYENV|RBENV|NODENV|ASDF_\w+)_VERSION|RUSTUP_TOOLCHAIN|JAVA_HOME|GOROOT|VIRTUAL_ENV)$/;

export interface Toolchain {
  /** The folders of PATH, in order. */
  folders: string[];
  mounts: string[];
  variables: Record<string, string>;
}

export function findToolchain(env: NodeJS.ProcessEnv, home: string): Toolchain {
  const homes = [home, orUndefined(() => userInfo().homedir) ?? home];
  const tooWide = [...homes.flatMap((folder) => PERSONAL.map((name) => join(folder, name))), tmpdir(), ...SHARED].map(
    (path) => realPathOf(path) ?? path,
  );
  const isSafe = (path: string): boolean => {
    const real = realPathOf(path);
    return real !== undefined && !tooWide.some((wide) => isWithin(wide, real));
  };
  const listed = [...(env.PATH || SYSTEM_PATH).split(delimiter).filter(isAbsolute), toolsFolder(env)];
  const folders = [...new Set(listed.map((folder) => resolve(folder)))].filter(isSafe);
  // Links lead to further folders of programs, as from ~/.local/bin to a pipx environment and on to its Python.
  const reached = new Set(folders);
  // One mount serves all that `npm run setup` installed.
  const needed = [dirname(toolsFolder(env))];
  for (const folder of reached) {
    needed.push(...installationOf(folder, homes));
    for (const target of linkedFrom(folder)) {
      if (/\/(s?bin\/[^/]+$|node_modules\/)/.test(target)) reached.add(dirname(target));
      else needed.push(target);
    }
  }

  const variables: Record<string, string> = { PATH: folders.join(delimiter) };
  for (const [name, value] of Object.entries(env)) if (value && SELECTORS.test(name)) variables[name] = value;
  for (const [name, usual] of Object.entries(MANAGER_ROOTS)) {
    const root = env[name] || join(home, usual);
    const inUse = folders.some((folder) =>
      name === "RUSTUP_HOME" ? existsSync(join(folder, "rustup")) : isWithin(folder, root),
    );
    if (!inUse || !isSafe(root)) continue;
    variables[name] = root;
    needed.push(root);
  }
  const mounts = [...new Set(needed)].filter(isSafe).flatMap((path) => [path, realPathOf(path) ?? path]);
  return { folders, mounts: mounts.filter((path) => !isSystem(path)), variables };
}

function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));
}

function installationOf(folder: string, homes: string[]): string[] {
  const prefix = dirname(folder);
  const modules = /^.*?\/node_modules(?=\/)/.exec(folder);
  if (modules) return [modules[0]];
  const isHome = homes.some((home) => realPathOf(home) === realPathOf(prefix));
  if (isHome || !["bin", "sbin", "shims"].includes(basename(folder))) return [folder];
  const isWhole = basename(folder) === "shims" || WHOLE_PREFIX_MARKS.some((mark) => existsSync(join(prefix, mark)));
  return [folder, ...(isWhole ? [prefix] : PREFIX_PARTS.map((part) => join(prefix, part)))];
}

/** What the links in a folder lead to, as from /usr/local/bin/node to /opt/node. */
function linkedFrom(folder: string): string[] {
  if (/^\/(usr\/)?s?bin$/.test(folder)) return [];
  const targets: string[] = [];
  for (const entry of orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    if (!entry.isSymbolicLink() || !isProgram(join(folder, entry.name))) continue;
    let path = join(folder, entry.name);
    for (let hop = 0; hop < MAX_LINK_HOPS; hop++) {
      const link = orUndefined(() => readlinkSync(path));
      if (link === undefined) break;
      path = resolve(realPathOf(dirname(path)) ?? dirname(path), link);
      targets.push(path);
    }
  }
  return targets;
}

function isProgram(path: string): boolean {
  const status = orUndefined(() => statSync(path));
  return status?.isFile() === true && (status.mode & 0o111) !== 0;
}
