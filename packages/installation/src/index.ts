export { dataFolder, packageRoot, toolsFolder } from "./folders.ts";
export { findProgram } from "./programs.ts";
export { createOnce } from "./secret-file.ts";
export { VERSION } from "./version.ts";
