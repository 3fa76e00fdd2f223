import { readlinkSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { TreeSpec } from "../contract.ts";
import { orUndefined } from "../if-present.ts";
import type { HostView } from "./host-view.ts";
import { HOME, isWithin, outermost, realPathOf, TREE, USER } from "./layout.ts";
import { CARGO_SETTINGS } from "./mirrors.ts";
import { COREPACK_IN_HOME } from "./private-folders.ts";
import { IDENTITY_FILES, SYSTEM_FOLDERS } from "./system-folders.ts";

export interface Bubblewrap {
  program: string;
  overlays: boolean;
  /** It can forbid nested user namespaces, as it can from 0.8 on. */
  disablesUserns: boolean;
}

export interface Placement {
  tree: string;
  /** With these, `tree` takes only what is written. */
  overlay?: { layers: string[]; work: string } | undefined;
  mounts: NonNullable<TreeSpec["mounts"]>;
  alias: string | undefined;
  privateFolders: string;
  network: boolean;
}

export function bwrapArguments(bwrap: Bubblewrap, host: HostView, placement: Placement): string[] {
  const { tree, overlay, privateFolders, network } = placement;
  const own = (name: string): string => join(privateFolders, name);
  const { mounts } = network ? host.online : host.offline;
  return [
    ["--unshare-all", "--unshare-user", ...(network ? ["--share-net"] : [])],
    bwrap.disablesUserns ? ["--disable-userns"] : [],
    ["--uid", USER.id, "--gid", USER.id, "--hostname", USER.name, "--cap-drop", "ALL"],
    // As pid 1, the launcher takes every other process with it when it ends.
    ["--as-pid-1", "--die-with-parent", "--new-session"],
    ["--proc", "/proc", "--dev", "/dev"],
    ["--bind", own("tmp"), "/tmp", "--bind", own("shm"), "/dev/shm", "--bind", own("home"), HOME],
    Object.keys(IDENTITY_FILES)
      .filter((name) => !mounts.some((mount) => isWithin(`/etc/${name}`, mount)))
      .flatMap((name) => ["--ro-bind", own(name), `/etc/${name}`]),
    mounts.flatMap(show),
    covers(mounts, host, own("empty")),
    host.mirrors[CARGO_SETTINGS] ? ["--ro-bind", own(CARGO_SETTINGS), join(TREE, "../.cargo/config.toml")] : [],
    host.corepack.entries.flatMap((entry) => [
      "--ro-bind-try",
      join(host.corepack.folder, entry),
      join(HOME, COREPACK_IN_HOME, entry),
    ]),
    placement.mounts.flatMap(({ source, target }) => ["--ro-bind", source, target]),
    overlay
      ? [...overlay.layers.flatMap((layer) => ["--overlay-src", layer]), "--overlay", tree, overlay.work, TREE]
      : ["--bind", tree, TREE],
    aliasLink(placement, mounts),
    // Root may write to /proc/sys with no capability at all, and what is written to the other two is unmetered memory.
    ["/proc", "/dev", "/"].flatMap((path) => ["--remount-ro", path]),
    ["--chdir", TREE],
  ].flat();
}

function aliasLink({ alias, mounts }: Placement, hostMounts: string[]): string[] {
  if (!alias || isWithin("/tmp", alias)) return [];
  const taken = [...hostMounts, ...mounts.map(({ target }) => target), "/proc", "/dev", TREE, HOME];
  return taken.some((path) => isWithin(alias, path) || isWithin(path, alias)) ? [] : ["--symlink", TREE, alias];
}

function show(path: string): string[] {
  const link = SYSTEM_FOLDERS.includes(path) ? orUndefined(() => readlinkSync(path)) : undefined;
  return link ? ["--symlink", link, path] : ["--ro-bind-try", path, path];
}

/** Lays something empty over each private path, at every place where a mount would show it. */
function covers(mounts: string[], { hidden, secrets }: HostView, emptyFile: string): string[] {
  const real = (paths: string[]): string[] => paths.flatMap((path) => realPathOf(path) ?? []);
  const [always, unlessMounted] = [real(hidden), real(secrets)];
  const places = mounts.flatMap((mount) => {
    const source = realPathOf(mount) ?? mount;
    if (source !== mount && SYSTEM_FOLDERS.includes(mount)) return [];
    return [...always, ...unlessMounted.filter((path) => path !== source)]
      .filter((path) => isWithin(path, source))
      .map((path) => join(mount, relative(source, path)));
  });
  return outermost(places).flatMap((place) => {
    if (!statSync(place).isDirectory()) return ["--ro-bind", emptyFile + (place.endsWith(".xml") ? ".xml" : ""), place];
    return ["--tmpfs", place, "--remount-ro", place];
  });
}
