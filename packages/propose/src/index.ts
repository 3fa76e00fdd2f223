export { findGenerated } from "./generated.ts";
export { policyText } from "./policy-text.ts";
export { openProject, type Project, readProject, rootOf } from "./project.ts";
export type { Proposal } from "./proposal.ts";
export { propose } from "./propose.ts";
