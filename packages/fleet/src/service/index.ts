export { Monitor, type Probe, Unavailable, within } from "./monitor.ts";
export { repeat } from "./repeat.ts";
export { createService, DURATION_BUCKETS_S, type Part, runService, type Service } from "./service.ts";
export { type Address, type Listener, listen, STATUS_ROUTES, serveStatus } from "./status.ts";
export { takingTurns } from "./take-turns.ts";
