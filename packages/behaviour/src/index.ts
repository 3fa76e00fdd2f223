export { type Comparison, compareVersions, type Finding, type Suspect, type Tests } from "./compare.ts";
export { FOLDER } from "./guest/protocol.ts";
export { type Edit, editsIn, linesOf, undone } from "./program/edits.ts";
export { type ChangedFile, type Project, pathOf } from "./project.ts";
export { type Loss, lostSafeguards } from "./safeguards.ts";
