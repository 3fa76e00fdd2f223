export { type Comparison, compareVersions } from "./compare.ts";
export { FOLDER } from "./guest/protocol.ts";
export type { Finding } from "./judging/findings.ts";
export { type Edit, editsIn, linesOf, undone } from "./program/edits.ts";
export { Program } from "./program/program.ts";
export { type Wiring, wiringFor } from "./program/watch.ts";
export { type ChangedFile, type Project, pathOf, type Suspect, type Tests } from "./project.ts";
export { type Loss, lostSafeguards } from "./safeguards.ts";
