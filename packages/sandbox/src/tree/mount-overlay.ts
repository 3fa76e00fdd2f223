import { mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";

/** util-linux's programs, for a bubblewrap that cannot mount an overlay itself. */
export interface Mounter {
  unshare: string;
  mount: string;
}

/**
 * Mounts the overlay at `merged`, in namespaces that bwrap then starts in. Mount options hold 4 KB and give
 * commas and colons a meaning, so they name everything by short links in `folder`.
 */
export function mountOverlay(
  { unshare, mount }: Mounter,
  { layers, upper, work }: { layers: string[]; upper: string; work: string },
  folder: string,
  isRoot: boolean,
): { enter: string[]; merged: string } {
  const merged = join(folder, "merged");
  mkdirSync(merged);
  const linkTo = (target: string, name: string): string => {
    symlinkSync(target, join(folder, name));
    return name;
  };
  const lower = layers.map((layer, at) => linkTo(layer, `layer-${at}`)).reverse();
  const options = `lowerdir=${lower.join(":")},upperdir=${linkTo(upper, "upper")},workdir=${linkTo(work, "work")}`;
  const script = `cd "$1" && "$2" -n -t overlay -o userxattr,${options} overlay ${basename(merged)} && cd / && unset OLDPWD && shift 2 && exec "$@"`;
  return {
    enter: [
      unshare,
      ...(isRoot ? [] : ["--user", "--map-root-user"]),
      "--mount",
      "/bin/sh",
      "-c",
      script,
      "veto",
      folder,
      mount,
    ],
    merged,
  };
}
