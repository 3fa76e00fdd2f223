// review-once FOLDER TASK [stall]: prints the decision. With `stall`, it prints a line as the first command would start, and hangs.
import { join } from "node:path";
import { CHECKS, decide, parseTask, sha256 } from "@veto/core";
import { openSandbox } from "@veto/sandbox";
import { createChecker } from "../index.ts";

const [folder, task, stall] = process.argv.slice(2);
const { env } = process;

async function sandbox() {
  const real = await openSandbox({ scratch: join(folder, "scratch"), env });
  const hang = () => new Promise(() => setInterval(() => console.log("stalled"), 10));
  return stall ? { ...real, open: hang } : real;
}

const checker = createChecker({ cacheFolder: join(folder, "cache"), sandbox, worker: "once", env });
const assignment = {
  id: "one",
  tenant: "default",
  submitter: "test",
  accepted_at: "",
  task: parseTask(JSON.parse(task)),
};
const blobs = { get: async () => undefined, put: async (bytes) => sha256(bytes) };
console.log(JSON.stringify(decide(await checker.review(assignment, { blobs }), CHECKS)));
await checker.close();
