const SHARED = {
  Object,
  "Object.prototype": Object.prototype,
  "Array.prototype": Array.prototype,
  "Function.prototype": Function.prototype,
  "String.prototype": String.prototype,
};
const ORIGINAL = Object.getOwnPropertyDescriptors(Object.prototype);
const METHODS = Object.entries(ORIGINAL).filter(([, { value }]) => value !== undefined);

/** Lets what has been added so far stay. */
export function keepPrototypes(): void {
  for (const holder of Object.values(SHARED)) {
    for (const key of Object.keys(holder)) Reflect.defineProperty(holder, key, { enumerable: false });
  }
}

/** Undoes what a call has written to the prototypes that all code shares, and names it. */
export function cleanPrototypes(): string[] {
  const written: string[] = [];
  for (const [name, holder] of Object.entries(SHARED)) {
    for (const key of Object.keys(holder)) if (Reflect.deleteProperty(holder, key)) written.push(`${name}.${key}`);
  }
  for (const [key, descriptor] of METHODS) {
    if (Reflect.get(Object.prototype, key) === descriptor.value) continue;
    Object.defineProperty(Object.prototype, key, descriptor);
    written.push(`Object.prototype.${key}`);
  }
  return written;
}
