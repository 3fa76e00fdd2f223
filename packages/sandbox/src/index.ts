export type * from "./contract.ts";
export { openSandbox } from "./sandbox.ts";
export { removeTree } from "./tree/remove.ts";
export { TREE as SANDBOX_TREE } from "./view/layout.ts";
