// The program of a thread that threads.ts starts. Its logs and counts go to the main thread.
import { once } from "node:events";
import { parentPort, workerData } from "node:worker_threads";
import { createService, joinFleet, startTracer } from "@veto/fleet";
import { consumeReports } from "./finalizer.ts";
import type { ThreadData, ThreadMessage } from "./threads.ts";

if (!parentPort) throw new Error("this file runs only as a thread of a finalizer");
const { name, settings, env }: ThreadData = workerData;
const send = (message: ThreadMessage): void => parentPort?.postMessage(message);
const stopped = once(parentPort, "message");

const service = createService(name, { env, stdout: { write: (log) => send({ log }) } });
service.tracer = await startTracer(name, env);
const fleet = await joinFleet(service, settings, env);
const consumer = await consumeReports(fleet, (tallies) => send({ tallies }));
await stopped;
for (const part of [consumer, fleet, service.tracer]) await part?.stop();
process.exit();
