// An entry of its own, so that judging a bundle loads neither git nor the sandbox.
export { finalizeReview } from "./finalize.ts";
export type { Host } from "./host.ts";
