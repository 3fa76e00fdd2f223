/** The store could not be reached, or is full. Trying again later is right. */
export class StoreError extends Error {
  override name = "StoreError";
}

/** Something in the store is not what was written there. It stays so until an operator restores it. */
export class DamageError extends StoreError {
  override name = "DamageError";
}

/** There is no store at the location, where one was expected. A volume may have gone away. */
export class StoreAbsent extends StoreError {
  constructor(location: string) {
    super(`the store at ${location} is gone`);
  }
}
