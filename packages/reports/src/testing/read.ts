import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readResults } from "../tests/read.ts";
import { Recorder } from "../tests/recorder.ts";
import { fullName } from "../tests/results.ts";

export async function resultsOf(reader, text) {
  const recorder = new Recorder("/tree");
  await reader(text, recorder);
  return recorder.results;
}

/** One line for each identity, as "suite > name: 1 passed, 1 failed (message)". */
export async function linesRead(reader, text) {
  return [...(await resultsOf(reader, text)).values()].map((test) => {
    const counts = ["passed", "failed", "skipped"].filter((status) => test[status] > 0);
    const message = test.message === undefined ? "" : ` (${test.message})`;
    return `${fullName(test)}: ${counts.map((status) => `${test[status]} ${status}`).join(", ")}${message}`;
  });
}
export { Recorder };

/** One line for each identity, as "suite > name: passed failed setup file:line", with what the test has of these. */
export function outlineOf(results) {
  return [...results.values()].map((test) => {
    const statuses = ["passed", "failed", "skipped"].flatMap((status) => Array(test[status]).fill(status));
    const place = [test.file, test.line].filter(Boolean).join(":");
    return `${fullName(test)}: ${[...statuses, test.standIn, test.flaky && "flaky", place].filter(Boolean).join(" ")}`;
  });
}

/** `name` is a format and a runner, as in `junit/mocha`. test/runners/samples holds the projects that were run. */
export const recordingPath = (name) => join(import.meta.dirname, "recordings", `${name}.txt`);
export const recording = (name) => readFileSync(recordingPath(name), "utf8");

export function readRecording(name, text = recording(name), tree?) {
  return readResults({ format: dirname(name) }, [text], "/tree", tree);
}
