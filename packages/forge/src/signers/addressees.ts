import type { Manifest } from "@veto/core";
import { LRUCache } from "lru-cache";
import type { StoreAccess } from "../registry/records.ts";
import { openPlace, type Person } from "./people.ts";
import { findSigners, personalRule, type Signers, type SignoffPlace } from "./rule.ts";

const KEPT = { max: 10_000, ttl: 300_000 };
const NOBODY_ELSE: Signers = { owners: [], named: [], anyWriter: false };

/**
 * Whom a review's items are addressed to, for the inbox. An inbox is read every few seconds, so this remembers the
 * forge's answers for five minutes, and does not ask who has pushed. The sign-off itself is held to the whole rule.
 */
export class Addressees {
  readonly #access: StoreAccess;
  readonly #answers = new LRUCache<string, Promise<boolean>>(KEPT);
  readonly #rules = new LRUCache<string, ReturnType<typeof personalRule>>(KEPT);
  /** A review's signers never change. */
  readonly #signers = new LRUCache<string, Map<string, Signers>>({ max: KEPT.max });

  constructor(access: StoreAccess) {
    this.#access = access;
  }

  /** While the forge cannot be asked, the answer is yes: a review that is hidden would wait for ever. */
  includes(tenant: string, id: string, person: Person): Promise<boolean> {
    return remembered(this.#answers, [tenant, id, person], () => this.#ask(tenant, id, person).catch(() => true));
  }

  async #ask(tenant: string, id: string, person: Person): Promise<boolean> {
    const manifest = (await this.#access.store().tenant(tenant).review(id))?.manifest;
    const place = manifest && (await openPlace(this.#access, manifest, person));
    if (!manifest || !place) return false;
    const key = [tenant, manifest.subject.repo, person];
    const maySign = await remembered(this.#rules, key, () => personalRule(place.repo, person.login));
    if (await maySign(NOBODY_ELSE)) return true;
    for (const signers of await this.#signersOfItems(place, manifest)) if (await maySign(signers)) return true;
    return false;
  }

  async #signersOfItems(place: SignoffPlace, manifest: Manifest): Promise<Signers[]> {
    const key = JSON.stringify([manifest.tenant, manifest.id]);
    const byItem = this.#signers.get(key) ?? (await findSigners(place, manifest));
    this.#signers.set(key, byItem);
    return [...byItem.values()];
  }
}

function remembered<Value extends object>(cache: LRUCache<string, Value>, parts: unknown[], find: () => Value): Value {
  const key = JSON.stringify(parts);
  if (!cache.has(key)) cache.set(key, find());
  return cache.get(key) ?? find();
}
