export type * from "./contract.ts";
export { checkHarness } from "./harness/check.ts";
export { createJudge } from "./judge.ts";
