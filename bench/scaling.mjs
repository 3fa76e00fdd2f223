// Whether workers add up: eight processes against one, on tests that only sleep.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { secondsToReview, withRig } from "./fleet/rig.mjs";

const SLEEP_S = 2;
const TASKS_A_WORKER = 6;

/** Returns a function that makes tasks, each for a new one-line change. */
function changesIn(repo) {
  const identity = ["-c", "user.name=Veto", "-c", "user.email=bench@veto.invalid", "-c", "commit.gpgsign=false"];
  const git = (...args) => execFileSync("git", [...identity, "-C", repo, ...args], { encoding: "utf8" }).trim();
  const commit = (text) => {
    writeFileSync(join(repo, "notes.md"), text);
    git("add", "-A");
    git("commit", "-q", "-m", "Edit the notes");
    return git("rev-parse", "HEAD");
  };
  execFileSync("git", ["init", "-q", "-b", "main", repo]);
  const base = commit("base\n");
  let serial = 0;
  return (count) =>
    Array.from({ length: count }, () => {
      const id = `change-${++serial}`;
      git("checkout", "-q", "-b", id, base);
      return {
        id,
        kind: "commit",
        repo,
        base,
        head: commit(`${id}\n`),
        commands: { test: `sleep ${SLEEP_S}` },
        review: { pass: true },
      };
    });
}

export default function scaling() {
  return withRig(async ({ folder, start }) => {
    const changes = changesIn(join(folder, "repo"));
    const [producer] = await Promise.all(["producer", "finalizer", "worker"].map(start));
    const rateWith = async (workers) => {
      const [warmUp, timed] = [changes(workers), changes(workers * TASKS_A_WORKER)];
      await secondsToReview(producer, warmUp);
      return timed.length / (await secondsToReview(producer, timed));
    };
    const one = await rateWith(1);
    await Promise.all(Array(7).fill("worker").map(start));
    const ratio = (await rateWith(8)) / one;
    return [
      {
        work: `8 workers on tests that sleep for ${SLEEP_S} s`,
        baseline: `1 worker: ${(one * 60).toFixed(1)} reviews a minute`,
        measured: `${ratio.toFixed(1)} times the rate`,
        reach: "7 times",
        holds: ratio >= 7,
      },
    ];
  });
}
