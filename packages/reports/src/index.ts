export { linesOfFile } from "./coverage/files.ts";
export {
  type Coverage,
  describeRatio,
  floorRatio,
  isBelow,
  type Lines,
  MEASURES,
  type Ratio,
} from "./coverage/measures.ts";
export { readCoverage } from "./coverage/read.ts";
export { InvalidReport, REPORT_LIMITS } from "./limits.ts";
export { isBuildFailure } from "./tests/build-failure.ts";
export { looseIdentityOf, tableOf } from "./tests/identity.ts";
export { readResults } from "./tests/read.ts";
export { Recorder } from "./tests/recorder.ts";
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
