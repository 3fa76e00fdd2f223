import {
  type AuditEntry,
  type AuditFilter,
  type AuditPage,
  auditEntrySchema,
  canonicalJson,
  matchesAuditFilter,
  type NewAuditEntry,
} from "@veto/core";
import type { Objects } from "./driver.ts";
import { hashed, pathsOf } from "./layout.ts";
import { parseIfSound } from "./stored-json.ts";

const DEFAULT_PAGE = 50;
const READS_AT_ONCE = 32;
/** Past this a request ends, and its cursor leads on. */
const READS_A_PAGE = 2000;
const ENTRY_FILE = /^(\d{8}T\d{9}Z-[\da-f]{12})\.json$/;

/** An id starts with its time in this form, and its folder is the day. */
const compactTime = (time: string): string => new Date(time).toISOString().replace(/[-:.]/g, "");
const dayOf = (id: string): string => id.slice(0, 8);

/** One tenant's audit trail. Each entry is a file that is written once, and that no retention removes. */
export class AuditTrail {
  readonly #objects: Objects;
  readonly #tenant: string;
  readonly #root: string;

  constructor(objects: Objects, tenant: string) {
    this.#objects = objects;
    this.#tenant = tenant;
    this.#root = pathsOf(tenant).audit;
  }

  async add({ at, ...fields }: NewAuditEntry): Promise<AuditEntry> {
    const content = { at: new Date(at ?? Date.now()).toISOString(), tenant: this.#tenant, ...fields };
    const entry = { id: `${compactTime(content.at)}-${hashed(canonicalJson(content)).slice(0, 12)}`, ...content };
    await this.#objects.create(this.#path(entry.id), `${JSON.stringify(entry)}\n`);
    return entry;
  }

  /** Newest first. `isShown` is a further condition on each entry that matches the filter. */
  async page(filter: AuditFilter, isShown = async (_entry: AuditEntry): Promise<boolean> => true): Promise<AuditPage> {
    const entries: AuditEntry[] = [];
    let [reads, next_cursor] = [0, ""];
    for await (const entry of this.#newestFirst(filter)) {
      if (matchesAuditFilter(entry, filter) && (await isShown(entry))) {
        if (entries.length === (filter.limit ?? DEFAULT_PAGE)) return { entries, next_cursor };
        entries.push(entry);
      }
      next_cursor = entry.id;
      if (++reads === READS_A_PAGE) return { entries, next_cursor };
    }
    return { entries, next_cursor: null };
  }

  async *#newestFirst({ since, until, cursor }: AuditFilter): AsyncGenerator<AuditEntry> {
    const from = since ? compactTime(since) : "";
    const below = cursor || `${until ? compactTime(until) : ""}~`;
    const days = (await this.#objects.subfolders(this.#root)).filter((day) => day >= dayOf(from) && day < below);
    for (const day of days.sort().reverse()) {
      const ids: string[] = [];
      for await (const { name } of this.#objects.list(`${this.#root}/${day}`)) {
        const id = ENTRY_FILE.exec(name)?.[1];
        if (id && id >= from && id < below) ids.push(id);
      }
      ids.sort().reverse();
      while (ids.length > 0) yield* await Promise.all(ids.splice(0, READS_AT_ONCE).map((id) => this.#read(id)));
    }
  }

  /** A damaged entry is shown as one, so that it neither hides nor keeps the others from being read. */
  async #read(id: string): Promise<AuditEntry> {
    const entry = parseIfSound(auditEntrySchema, await this.#objects.get(this.#path(id)));
    if (entry?.id === id) return entry;
    const at = id.replace(/^(.{4})(..)(..)T(..)(..)(..)(...)Z.*/, "$1-$2-$3T$4:$5:$6.$7Z");
    return { id, at, tenant: this.#tenant, action: "damaged", by: "", target: this.#path(id) };
  }

  #path(id: string): string {
    return `${this.#root}/${dayOf(id)}/${id}.json`;
  }
}
