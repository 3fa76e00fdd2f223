import { readlinkSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { RootImage, TreeSpec } from "../contract.ts";
import { orUndefined } from "../if-present.ts";
import type { Mounter } from "../tree/mount-overlay.ts";
import type { HostView, View } from "./host-view.ts";
import { type Graft, resolveIn, showImage } from "./image-root.ts";
import { HOME, isWithin, outermost, realPathOf, TREE, USER } from "./layout.ts";
import { CARGO_SETTINGS } from "./mirrors.ts";
import { COREPACK_IN_HOME } from "./private-folders.ts";
import { IDENTITY_FILES, SYSTEM_FOLDERS } from "./system-folders.ts";

export interface Bubblewrap {
  program: string;
  overlays: boolean;
  /** Mounts them for a bubblewrap before 0.11. */
  mounter?: Mounter;
  /** It can forbid nested user namespaces, as it can from 0.8 on. */
  disablesUserns: boolean;
  /** Under root, a descriptor of the user namespace in which commands are another user. */
  otherUser: number | undefined;
  seccomp: Buffer | undefined;
}

/** The descriptors that bwrap is started with, after the launcher's channel. */
export const DESCRIPTORS = { info: "4", seccomp: "5", userns: "6" };

export interface Placement {
  tree: string;
  /** With these, `tree` takes only what is written. */
  overlay?: { layers: string[]; work: string } | undefined;
  mounts: NonNullable<TreeSpec["mounts"]>;
  alias: string | undefined;
  image: RootImage | undefined;
  /** The writable folders of the image. */
  volumes: Graft[];
  view: View;
  privateFolders: string;
  /** It stays in the network that bwrap starts in. */
  sharesNetwork: boolean;
  /** The words that go before bwrap to watch it. */
  tracer: string[] | undefined;
}

export function bwrapArguments(bwrap: Bubblewrap, host: HostView, placement: Placement): string[] {
  const { tree, overlay, privateFolders, sharesNetwork, view, image } = placement;
  const own = (name: string): string => join(privateFolders, name);
  const identity = Object.keys(IDENTITY_FILES)
    .map((name) => ({ source: own(name), target: `/etc/${name}` }))
    .filter(({ target }) => !view.mounts.some((mount) => isWithin(target, mount)));
  return [
    ["--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try"],
    sharesNetwork ? [] : ["--unshare-net"],
    userNamespace(bwrap),
    bwrap.seccomp ? ["--seccomp", DESCRIPTORS.seccomp] : [],
    ["--uid", USER.id, "--gid", USER.id, "--hostname", USER.name, "--cap-drop", "ALL"],
    // As pid 1, the launcher takes every other process with it when it ends.
    ["--as-pid-1", "--die-with-parent", "--new-session"],
    ["--proc", "/proc", "--dev", "/dev"],
    ["--bind", own("tmp"), "/tmp", "--bind", own("shm"), "/dev/shm", "--bind", own("home"), HOME],
    image ? imageSystem(image, identity, host, placement) : hostSystem(identity, host, placement),
    host.mirrors[CARGO_SETTINGS] ? ["--ro-bind", own(CARGO_SETTINGS), join(TREE, "../.cargo/config.toml")] : [],
    placement.mounts.flatMap(({ source, target }) => ["--ro-bind", source, target]),
    overlay
      ? [...overlay.layers.flatMap((layer) => ["--overlay-src", layer]), "--overlay", tree, overlay.work, TREE]
      : ["--bind", tree, TREE],
    image ? [] : aliasLink(placement, view.mounts),
    // What is written to the last two would be unmetered memory.
    ["/proc", "/dev", "/"].flatMap((path) => ["--remount-ro", path]),
    ["--chdir", TREE],
  ].flat();
}

function userNamespace({ otherUser, disablesUserns }: Bubblewrap): string[] {
  if (otherUser !== undefined) return ["--userns", DESCRIPTORS.userns];
  return disablesUserns ? ["--unshare-user", "--disable-userns"] : ["--unshare-user"];
}

function hostSystem(identity: Graft[], host: HostView, { view, privateFolders }: Placement): string[] {
  return [
    ...identity.flatMap(({ source, target }) => ["--ro-bind", source, target]),
    ...view.mounts.flatMap(show),
    ...covers(
      view.mounts.map((path) => ({ source: path, target: path })),
      host,
      privateFolders,
    ),
    ...host.corepack.entries.flatMap((entry) => [
      "--ro-bind-try",
      join(host.corepack.folder, entry),
      join(HOME, COREPACK_IN_HOME, entry),
    ]),
  ];
}

function imageSystem({ root, variables }: RootImage, identity: Graft[], host: HostView, at: Placement): string[] {
  const mounts = at.view.mounts.map((source) => ({ source, target: resolveIn(root, source) }));
  const readOnly = [...identity.map(({ source, target }) => ({ source, target: resolveIn(root, target) })), ...mounts];
  return [
    ...showImage(root, [...at.volumes, ...readOnly]),
    ...at.volumes.flatMap(({ source, target }) => ["--bind", source, target]),
    ...readOnly.flatMap(({ source, target }) => ["--ro-bind-try", source, target]),
    ...covers(mounts, host, at.privateFolders),
    // As arguments, so that a variable such as LD_PRELOAD never applies to bwrap. The image's home is read-only.
    ...Object.entries(variables)
      .filter(([name]) => name !== "HOME" && name !== "TMPDIR")
      .flatMap(([name, value]) => ["--setenv", name, value]),
  ];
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
function covers(mounts: Graft[], { hidden, secrets }: HostView, privateFolders: string): string[] {
  const real = (paths: string[]): string[] => paths.flatMap((path) => realPathOf(path) ?? []);
  const [always, unlessMounted] = [real(hidden), real(secrets)];
  const places = mounts.flatMap(({ source: mount, target }) => {
    const source = realPathOf(mount) ?? mount;
    if (source !== mount && SYSTEM_FOLDERS.includes(mount)) return [];
    return [...always, ...unlessMounted.filter((path) => path !== source)]
      .filter((path) => isWithin(path, source))
      .map((path) => [join(target, relative(source, path)), path] as const);
  });
  const covered = new Map(places);
  return outermost([...covered.keys()]).flatMap((place) => {
    const emptyFile = join(privateFolders, place.endsWith(".xml") ? "empty.xml" : "empty");
    if (!statSync(covered.get(place) ?? place).isDirectory()) return ["--ro-bind", emptyFile, place];
    return ["--tmpfs", place, "--remount-ro", place];
  });
}
