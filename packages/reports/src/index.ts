export { type Coverage, describeRatio, floorRatio, isBelow, MEASURES, type Ratio } from "./coverage/measures.ts";
export { readCoverage } from "./coverage/read.ts";
export { InvalidReport, REPORT_LIMITS } from "./limits.ts";
export { readResults } from "./tests/read.ts";
export {
  countOf,
  fullName,
  identityOf,
  NESTED,
  type Results,
  type TestName,
  type TestResult,
  timesRun,
} from "./tests/results.ts";
