export { trimCaches } from "@veto/workspace";
export { createChecker } from "./checker.ts";
export type * from "./options.ts";
export { hintsInFolder } from "./reuse/folder-hints.ts";
export { orderSchema } from "./shards/order.ts";
export { hasTestLikeName, hasTestName, isAuxiliary, isCode } from "./test-side/names.ts";
