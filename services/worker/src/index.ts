export { whyNotToFetchOther } from "./allowed.ts";
export { probeDisk } from "./disk.ts";
export { startWorker, type WorkerOptions } from "./worker.ts";
