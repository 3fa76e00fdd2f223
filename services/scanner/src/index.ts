export { type CycleHooks, type Scan, scanOnce } from "./cycle.ts";
export type { Filing } from "./filing/filer.ts";
export type { Finding, ScanResult } from "./finding.ts";
export { serveScanner } from "./service.ts";
export type { History } from "./sources/history.ts";
export { logFormat } from "./sources/log-entry.ts";
export type { Reading } from "./sources/reader.ts";
export { statePathFor } from "./state.ts";
