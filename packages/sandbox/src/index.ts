export type * from "./contract.ts";
export { openSandbox } from "./driver.ts";
export { roomAt } from "./limits/disk.ts";
export { sandboxOptions } from "./options.ts";
export { Log } from "./process/output.ts";
export { leaseFolder } from "./scratch.ts";
export { removeTree } from "./tree/remove.ts";
export { prepareImage } from "./view/image-root.ts";
export { TREE as SANDBOX_TREE } from "./view/layout.ts";
