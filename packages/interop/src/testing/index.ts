export { patchOf, writeBundle } from "../idkmesh/testing/bundle.ts";
export { isSignedWith } from "../mac/signature.ts";
export { readObject } from "../python/json.ts";
