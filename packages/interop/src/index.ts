export { judgeBundle, packBundle } from "./bundle.ts";
export { verifyFiles } from "./idkmesh/verify-files.ts";
