// Whether idle workers shorten one suite, and whether a failure is found without waiting for the rest of it.
import { join } from "node:path";
import { median, reviewed, withRig } from "./fleet/rig.mjs";
import { change, createRepository, STEPS_ONLY, sh, timed } from "./review.mjs";

const [FILES, WORKERS, WAIT_MS, ROUNDS] = [64, 8, 250, 3];
const RUN = "node run.js";
const policy = {
  ...STEPS_ONLY,
  test: {
    run: `${RUN} test/*.js`,
    select: `${RUN} {files}`,
    shards: WORKERS,
    isolated: true,
    report: { format: "tap" },
  },
};

const SUITE = {
  "run.js": `require("node:test");\nfor (const file of process.argv.slice(2)) require("./" + file);\n`,
  ...Object.fromEntries(
    Array.from({ length: FILES }, (_, n) => String(n).padStart(2, "0")).flatMap((n) => [
      [`src/part-${n}.js`, "exports.value = 1;\n"],
      [
        `test/part-${n}.test.js`,
        `const assert = require("node:assert");
const test = require("node:test");
test("part ${n}", async () => {
  await new Promise((resolve) => setTimeout(resolve, ${WAIT_MS}));
  assert.equal(require("../src/part-${n}.js").value, 1);
});
`,
      ],
    ]),
  ),
};

export default function shards() {
  return withRig(async ({ folder, start }) => {
    const repo = join(folder, "repo");
    const base = await createRepository(repo, SUITE);
    const [producer] = await Promise.all(["producer", "finalizer", "worker"].map(start));
    let serial = 0;
    const reviewMs = async (outcome, line) => {
      const times = [];
      for (let round = 0; round <= ROUNDS; round++) {
        const head = await change(repo, base, `src/part-${10 + round}.js`, ++serial, line);
        times.push(await timed(() => reviewed(producer, { kind: "commit", repo, base, head, policy }, outcome)));
      }
      return median(times.slice(1));
    };
    const alone = await timed(() => sh(repo, policy.test.run));
    const rejected = await reviewMs("rejected", "exports.value = 2;");
    await Promise.all(Array.from({ length: WORKERS - 1 }, () => start("worker")));
    const sharded = await reviewMs("passed");
    const row = (work, ms, reach) => ({
      work,
      baseline: `its test command alone: ${Math.round(alone)} ms`,
      measured: `${(alone / ms).toFixed(1)} times as fast (${Math.round(ms)} ms)`,
      reach: `${reach} times as fast`,
      holds: alone / ms >= reach,
    });
    return [
      row(`A suite of ${FILES} files that wait, on ${WORKERS} workers`, sharded, 5),
      row("Rejecting a change that breaks one of those files, on 1 worker", rejected, 3),
    ];
  });
}
