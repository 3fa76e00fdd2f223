export { trimCaches } from "./cache/trim.ts";
export type * from "./contract.ts";
export { createChecker } from "./reviewer.ts";
