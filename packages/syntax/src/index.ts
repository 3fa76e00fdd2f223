export { type Language, languageOf, type Source } from "./language.ts";
export type { EditedFile } from "./mutants/edited-file.ts";
export { type Mutant, mutantsOf } from "./mutants/mutants.ts";
export type { Trick } from "./tricks/finding.ts";
export { tricksIn } from "./tricks/tricks.ts";
