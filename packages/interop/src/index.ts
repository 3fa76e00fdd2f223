export { judgeBundle, packBundle } from "./bundle.ts";
export { verifyFiles } from "./idkmesh/verify-files.ts";
export { finalizeReview } from "./mac/finalize.ts";
export type { Host } from "./mac/host.ts";
