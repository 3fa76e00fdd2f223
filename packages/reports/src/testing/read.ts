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
