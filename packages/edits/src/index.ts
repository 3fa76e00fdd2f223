export { type Mark, readMarks } from "./attributes.ts";
export { type Credential, credentialsIn } from "./credentials.ts";
export { type Concern, isLockfile, isManifest, packagesIn, readDependencyEdit } from "./dependencies/compare.ts";
export type { Edit } from "./edit.ts";
export { inertFile, isExample, isProse, whyEditIsInert } from "./inert.ts";
export { maskFor } from "./mask.ts";
export { sensitiveKind, whyRoutine } from "./sensitive.ts";
export { originalsOf } from "./translations.ts";
