// An image's links are anybody's text, and both the host and bwrap would follow an absolute one out of the image. So
// every path is resolved here first, as a command inside would resolve it.
import { cpSync, lstatSync, mkdirSync, readlinkSync, type Stats, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { RootImage } from "../contract.ts";
import { namesIn, orUndefined } from "../if-present.ts";
import { isWithin, outermost } from "./layout.ts";
import { IDENTITY_FILES } from "./system-folders.ts";

/** The sandbox's own, whatever the image holds there. */
const RESERVED = ["/proc", "/dev", "/sys", "/tmp", "/veto"];
const ALWAYS_WRITABLE = ["/run", "/var/tmp"];
const MAX_LINK_HOPS = 40;

/** Something of the host's, and its place in the image, with no link on the way. */
export interface Graft {
  source: string;
  target: string;
}

const isReserved = (path: string): boolean => RESERVED.some((folder) => isWithin(path, folder));

function statusIn(root: string, path: string): Stats | undefined {
  return isReserved(path) ? undefined : orUndefined(() => lstatSync(join(root, path), { throwIfNoEntry: false }));
}

/** Where `path` leads if `root` is the root. What it ends at need not exist. */
export function resolveIn(root: string, path: string): string {
  const pending = path.split("/");
  let reached = "/";
  for (let hops = 0, name = pending.shift(); name !== undefined; name = pending.shift()) {
    const next = join(reached, name);
    if (!statusIn(root, next)?.isSymbolicLink()) {
      reached = next;
      continue;
    }
    if (++hops > MAX_LINK_HOPS) throw new Error(`the image's links form a loop at ${path}`);
    const link = readlinkSync(join(root, next));
    if (link.startsWith("/")) reached = "/";
    pending.unshift(...link.split("/"));
  }
  return reached;
}

function volumesOf({ root, volumes }: RootImage): string[] {
  const places = [...ALWAYS_WRITABLE, ...volumes].map((path) => resolveIn(root, path));
  return outermost(places.filter((place) => place !== "/" && !isReserved(place)));
}

/** Adds the mount points that every command needs to a newly unpacked image. Throws if no command could run in it. */
export function prepareImage(image: RootImage): void {
  const { root } = image;
  if (!statusIn(root, resolveIn(root, "/bin/sh"))?.isFile()) throw new Error("it has no /bin/sh to run commands with");
  // One that cannot be made only costs time: see `showImage`.
  for (const place of volumesOf(image)) orUndefined(() => mkdirSync(join(root, place), { recursive: true }));
  for (const path of Object.keys(IDENTITY_FILES).map((name) => `/etc/${name}`)) {
    const place = resolveIn(root, path);
    if (isReserved(place)) continue;
    orUndefined(() => mkdirSync(join(root, dirname(place)), { recursive: true }));
    orUndefined(() => writeFileSync(join(root, place), "", { flag: "wx" }));
  }
}

/** Makes one command's writable folders in `folder`. Each starts as a copy of what the image has there. */
export function makeVolumes(image: RootImage, folder: string): Graft[] {
  return volumesOf(image).map((target, index) => {
    const source = join(folder, `volume-${index}`);
    if (!statusIn(image.root, target)?.isDirectory()) mkdirSync(source);
    else {
      const filter = (path: string): boolean => !lstatSync(path).isFIFO();
      cpSync(join(image.root, target), source, { recursive: true, verbatimSymlinks: true, filter });
    }
    return { source, target };
  });
}

/** bwrap's arguments for the image, read-only. A folder that lacks a graft's mount point is shown entry by entry. */
export function showImage(root: string, grafts: Graft[]): string[] {
  const lacking = grafts
    .filter(({ source, target }) => statusIn(root, target)?.isDirectory() !== isFolder(source))
    .map(({ target }) => target);
  const entriesOf = (folder: string): string[] =>
    namesIn(join(root, folder)).flatMap((name) => show(join(folder, name)));
  const show = (path: string): string[] => {
    const status = statusIn(root, path);
    if (!status || lacking.includes(path)) return [];
    if (status.isSymbolicLink()) return ["--symlink", readlinkSync(join(root, path)), path];
    if (!lacking.some((target) => isWithin(target, path))) return ["--ro-bind", join(root, path), path];
    return status.isDirectory() ? entriesOf(path) : [];
  };
  return entriesOf("/");
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
