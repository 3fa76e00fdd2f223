export { trimCaches } from "./cache/trim.ts";
export type * from "./contract.ts";
export { createReviewer } from "./reviewer.ts";
