import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf, Fault } from "@veto/core";
import { entryAt, type LfsPointer, leavesOf, lfsPointersOf, MODES, type Tree } from "@veto/git";
import type { Entry } from "../cache/entry.ts";
import type { Edits } from "../edits.ts";
import type { Snapshot } from "../repository.ts";
import type { Side } from "../run.ts";
import { Missing } from "./missing.ts";
import { assertAllowed } from "./sources.ts";
import { type ContentOptions, ContentWriter, type Listing, listingSchema } from "./writer.ts";

/** What a tree only points at, its submodules and LFS files, as a layer to lay over its checkout. */
export interface Content extends Listing {
  layer: Entry;
  /** The tree's own, and not those in its submodules. */
  pointers: LfsPointer[];
}

const LISTING_FILE = "listing.json";

/** The content of a review's two sides. Each is fetched when it is first needed. */
export class Contents {
  readonly #options: ContentOptions & Record<Side, Snapshot | undefined>;
  readonly #known = new Map<string, Content | undefined>();

  constructor(options: ContentOptions & Record<Side, Snapshot | undefined>) {
    this.#options = options;
  }

  /** Undefined if the tree points at nothing. Throws a Fault. */
  async of({ tree }: Snapshot): Promise<Content | undefined> {
    try {
      if (!this.#known.has(tree.hash)) this.#known.set(tree.hash, await this.#load(tree));
      return this.#known.get(tree.hash);
    } catch (error) {
      if (!(error instanceof Missing)) throw error;
      // The change is blamed only if the base has all of its own content, and none of that is what is missing.
      const { base } = this.#options;
      const hasControl = base !== undefined && base.tree.hash !== tree.hash;
      const inherited = new Set(hasControl ? (await this.of(base))?.ids : []);
      const isOfChange = hasControl && !error.ids.some((id) => inherited.has(id));
      throw new Fault(error.codes[isOfChange ? "ofChange" : "otherwise"], error.message);
    }
  }

  /** The same edits, with an LFS pointer of either side replaced by its content. */
  async fillIn(edits: Edits): Promise<Edits> {
    const filled = new Map(edits);
    for (const snapshot of edits.size > 0 ? [this.#options.head, this.#options.base] : []) {
      if (!snapshot) continue;
      const pointers = new Map((await this.#pointersOf(snapshot.tree)).map((pointer) => [pointer.hash, pointer]));
      for (const [path, edit] of filled) {
        const pointer = edit && "hash" in edit ? pointers.get(edit.hash) : undefined;
        const content = pointer && (await this.of(snapshot));
        if (!content) continue;
        const bytes = readFileSync(join(content.layer.content, pointer.path));
        filled.set(path, { bytes, executable: pointer.mode === MODES.executable });
      }
    }
    return filled;
  }

  async #pointersOf(tree: Tree): Promise<LfsPointer[]> {
    const { rules, repository } = this.#options;
    return rules.lfs ? lfsPointersOf(repository.mirror, tree, () => repository.leases.draft().content) : [];
  }

  async #load(tree: Tree): Promise<Content | undefined> {
    const { rules, repository } = this.#options;
    const { leases } = repository;
    const pointers = await this.#pointersOf(tree);
    const submodules = rules.submodules ? leavesOf(tree).filter(({ mode }) => mode === MODES.submodule) : [];
    if (pointers.length + submodules.length === 0) return undefined;
    const key = digestOf({
      entries: [...pointers, ...submodules].map(({ key, mode, hash }) => [key, mode, hash]),
      settings: [".gitmodules", ".lfsconfig"].map((path) => entryAt(tree, path)?.hash ?? null),
      format: 2,
      rules: [rules.lfs, rules.submodules, rules.limits.disk_mb],
    }).slice("sha256:".length);
    const name = `contents/${key}`;

    const make = async (): Promise<Entry> => {
      const layer = leases.draft();
      const listing = await new ContentWriter(this.#options, layer.content).write(tree);
      writeFileSync(join(layer.path, LISTING_FILE), JSON.stringify(listing));
      await layer.stamp();
      leases.publish(layer, name);
      return layer;
    };
    const layer = await leases.findOrMake(name, make);
    const listing = this.#listingOf(layer);
    for (const source of listing.sources) await assertAllowed(source, this.#options);
    return { ...listing, layer, pointers };
  }

  #listingOf(layer: Entry): Listing {
    try {
      return listingSchema.parse(JSON.parse(readFileSync(join(layer.path, LISTING_FILE), "utf8")));
    } catch (error) {
      // The review then starts over, and makes the layer again.
      this.#options.repository.leases.discard(layer);
      throw error;
    }
  }
}
