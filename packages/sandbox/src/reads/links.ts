import { lstatSync, readlinkSync } from "node:fs";
import { posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { orUndefined } from "../if-present.ts";
import { HOME, isWithin, TREE } from "../view/layout.ts";
import { addTouch, type Touch } from "./trace.ts";

/** Besides the tree, where one process can leave a file for another. */
const WRITABLE = [HOME, "/tmp", "/var/tmp", "/run", "/dev/shm"];
const MAX_HOPS = 40;
const PATHS_PER_TURN = 2000;

/** Where a path leads, and the links and folders that decide it without being above that place. */
interface Way {
  end: string;
  through: string[];
}

export function mayMatter(path: string): boolean {
  return nameFor(path) !== undefined || (path.startsWith("/") && /\/\.|\/\//.test(path));
}

function nameFor(path: string): string | undefined {
  if (isWithin(path, TREE)) return path.slice(TREE.length + 1);
  return WRITABLE.some((folder) => isWithin(path, folder)) ? path : undefined;
}

/** The links of a tree after a command, and those that the command made. */
export class Links {
  readonly #root: string;
  readonly #made = new Map<string, string>();
  readonly #ways = new Map<string, Way>([["", { end: "", through: [] }]]);
  #followed = 0;

  /** `root` is where the host sees the tree. */
  constructor(root: string) {
    this.#root = root;
  }

  add(path: string, target: string): void {
    this.#made.set(path, target);
  }

  /** The same touches, of the files that the paths lead to, and under the names that a trace gives. */
  async follow(touched: Map<string, Touch>): Promise<Map<string, Touch>> {
    const followed = new Map<string, Touch>();
    const note = (path: string, touch: Touch): void => {
      const name = nameFor(path);
      if (name !== undefined) addTouch(followed, name, touch);
    };
    for (const [path, touch] of touched) {
      if (++this.#followed % PATHS_PER_TURN === 0) await setImmediate();
      const { end, through } = this.#wayTo(path, 0);
      note(end, touch);
      for (const step of through) note(step, { ...touch, use: "looked", wrote: false, listedAt: [] });
      // A link that the command made may have taken the place of a file that it had read.
      if (through.some((step) => this.#made.has(step))) note(posix.resolve(path), touch);
    }
    return followed;
  }

  #wayTo(path: string, hops: number): Way {
    const known = this.#ways.get(path);
    if (known) return known;
    const slash = path.lastIndexOf("/");
    const way = this.#step(this.#wayTo(path.slice(0, slash), hops), path.slice(slash + 1), hops);
    this.#ways.set(path, way);
    return way;
  }

  #step(folder: Way, name: string, hops: number): Way {
    const { end, through } = folder;
    if (name === "" || name === ".") return folder;
    if (name === "..") return { end: end.slice(0, Math.max(0, end.lastIndexOf("/"))), through: [...through, end] };
    const place = `${end}/${name}`;
    const target = hops < MAX_HOPS ? (this.#made.get(place) ?? this.#targetInTree(place)) : undefined;
    if (target === undefined) return { end: place, through };
    const onward = this.#wayTo(target.startsWith("/") ? target : `${end}/${target}`, hops + 1);
    return { end: onward.end, through: [...new Set([...through, place, ...onward.through])] };
  }

  /** No folder above `place` is a link, so the host does not leave the tree. */
  #targetInTree(place: string): string | undefined {
    if (!place.startsWith(`${TREE}/`)) return undefined;
    const onHost = this.#root + place.slice(TREE.length);
    return orUndefined(() =>
      lstatSync(onHost, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(onHost) : undefined,
    );
  }
}
