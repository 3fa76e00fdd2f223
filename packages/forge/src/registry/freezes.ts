import { type Freeze, freezesSchema } from "@veto/core";
import { readRecord, type StoreAccess, type Watch, watchKey } from "./records.ts";

/** Where landing is stopped. It is kept in the store, so that a freeze outlives Redis. */
export class Freezes {
  readonly #access: StoreAccess;

  constructor(access: StoreAccess) {
    this.#access = access;
  }

  async of(watch: Watch): Promise<Freeze[]> {
    return (await readRecord(freezesSchema, this.#access.store().records("freezes"), watchKey(watch)))?.freezes ?? [];
  }

  async add(watch: Watch, freeze: Freeze): Promise<void> {
    await this.put(watch, [...(await this.of(watch)).filter(({ branch }) => branch !== freeze.branch), freeze]);
  }

  /** With no branch, it lifts all of the repository's. Returns those that it lifted. */
  async lift(watch: Watch, branch: string | undefined): Promise<Freeze[]> {
    const all = await this.of(watch);
    const lifted = all.filter((freeze) => branch === undefined || freeze.branch === branch);
    await this.put(
      watch,
      all.filter((freeze) => !lifted.includes(freeze)),
    );
    return lifted;
  }

  put(watch: Watch, freezes: Freeze[]): Promise<void> {
    return this.#access.store().records("freezes").put(watchKey(watch), { freezes });
  }
}
