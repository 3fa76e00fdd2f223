// Lets a build start from the caches that the same step left on the base, or on one of the base's ancestors.
import { execFile } from "node:child_process";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import { digestOf } from "@veto/core";
import { entriesNotIn, isBlob, readTree, writeForeignEntries } from "@veto/git";
import type { Entry } from "./cache/entry.ts";
import type { Listing } from "./changes.ts";
import type { Run, Runnable, Side } from "./run.ts";
import type { Trees } from "./trees.ts";

const KIND = "compiler-caches";
const TREE_HASH_LENGTH = 40;
const CARGO_MARK = ".rustc_info.json";
const SIGN = /(?:^|\/)go-build\/|(?:^|\/)\.rustc_info\.json$|\.tsbuildinfo$/;

/** A cache, and the layers that show it to a command. */
export interface Warmth {
  cache: Entry;
  /** Goes directly over the checkout. */
  touched: string;
}

export class CompilerCaches {
  constructor(private readonly trees: Trees) {}

  /** A step that needs others finds their caches among their files. */
  #suit(step: Runnable): boolean {
    return this.trees.options.rules.reuse && !step.after?.length;
  }

  async find(step: Runnable, side: Side): Promise<Warmth | undefined> {
    const { mirror, leases } = this.trees.options.repository;
    const prefix = this.#prefixFor(step);
    const names = this.#suit(step) ? leases.recentlyUsed(KIND).filter((name) => name.startsWith(prefix)) : [];
    if (names.length === 0) return undefined;
    const { tree } = this.trees.snapshot(side);
    const known = new Set(names.map((name) => name.slice(-TREE_HASH_LENGTH)));
    const hash = [tree.hash, ...(await this.trees.lineage())].find((each) => known.has(each));
    // What differs in a submodule or in LFS files is not worked out.
    if (hash !== tree.hash && (await this.trees.contents.of(this.trees.snapshot(side)))) return undefined;
    const cache = hash && leases.find(`${KIND}/${prefix}${hash}`);
    if (!cache) return undefined;

    // Cargo goes by times, and a file that differs may come from a checkout that is older than the cache.
    const differing = entriesNotIn(tree, await readTree(mirror, hash, tree)).filter(isBlob);
    const draft = leases.draft();
    await writeForeignEntries(mirror, tree, differing, { root: draft.content, scratch: join(draft.path, "git") });
    return { cache, touched: draft.content };
  }

  /** Whether a run is seen to have written a cache. */
  wereWritten(step: Runnable, { trace }: Run): boolean {
    const writes = (trace?.processes ?? []).flatMap(({ touched }) => [...touched].filter(([, { wrote }]) => wrote));
    return this.#suit(step) && writes.some(([path]) => !path.startsWith("/") && SIGN.test(path));
  }

  /** Keeps the caches among what a step wrote, for this tree and those that come after it. */
  async keep(step: Runnable, side: Side, layer: Entry, listing: Listing): Promise<void> {
    const { repository, rules } = this.trees.options;
    const paths = this.#suit(step) ? cachesIn(listing) : [];
    // A cache only grows, so one that has become large is dropped and begun again.
    if (paths.length === 0 || layer.bytes > rules.limits.disk_mb * 2 ** 20) return;
    const draft = repository.leases.draft();
    await promisify(execFile)("cp", ["-RPlp", "--parents", "--", ...paths, draft.content], { cwd: layer.content });
    await draft.stamp();
    repository.leases.publish(draft, `${KIND}/${this.#prefixFor(step)}${this.trees.snapshot(side).tree.hash}`);
  }

  #prefixFor({ name, run, dir, env }: Runnable): string {
    return digestOf([name, run, dir, env, this.trees.options.driver.toolchain]).slice(-40);
  }
}

/** A layer holds only what was written. This adds the rest of the cache that lay below it. */
export async function fillInCache({ cache }: Warmth, layer: string): Promise<void> {
  // Some releases of cp fail when they skip a file. Whatever is missing is only compiled again.
  await promisify(execFile)("cp", ["-RPlpn", "--", `${cache.content}/.`, layer]).catch(() => {});
}

function cachesIn(listing: Listing): string[] {
  const files = [...listing].flatMap(([path, text]) => (text === "d" ? [] : path));
  // tsc writes nothing that its record says it has written, so the record is of use only where there is nothing else.
  if (files.every((path) => path.endsWith(".tsbuildinfo"))) return files;
  const ofGo = [...listing].flatMap(([path, text]) =>
    text === "d" && posix.basename(path) === "go-build" ? path : [],
  );
  const ofCargo = files.filter((path) => posix.basename(path) === CARGO_MARK).map(posix.dirname);
  return [...ofGo, ...ofCargo.filter((folder) => folder !== ".")];
}
