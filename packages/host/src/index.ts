export { dataFolder, packageRoot, toolsFolder } from "./folders.ts";
export { createPacer } from "./pace.ts";
export { findProgram } from "./programs.ts";
export { VERSION } from "./version.ts";
export { isWithin } from "./within.ts";
export { createOnce, writeAtomically } from "./write.ts";
