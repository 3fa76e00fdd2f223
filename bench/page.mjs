// How long the page takes in Chromium, from following a link until its content has been painted.
import { join } from "node:path";
import { chromium } from "playwright-core";
import { diffTasks, median, reviewed, secondsToReview, TOKEN, withRig } from "./fleet/rig.mjs";
import { change, createRepository, sh } from "./review.mjs";

const [REVIEWS, ASKING, FILES, LOG_BYTES, ROUNDS] = [100_000, 60, 5000, 8_000_000, 5];

/** Runs in the page. */
async function msUntilPainted([route, selector]) {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const start = performance.now();
  location.hash = route;
  while (!document.querySelector(selector)) await frame();
  await frame();
  return performance.now() - start;
}

export default function page() {
  return withRig(async ({ folder, start }) => {
    const [producer] = await Promise.all(["producer", "worker", "finalizer"].map(start));
    const repo = join(folder, "repo");
    const base = await createRepository(repo, { "notes.md": "\n", "deploy.txt": "\n" });
    // These come first, so that the inbox's reviews are the oldest of all.
    const policy = { test: { run: "true" }, paths: { ask: ["deploy.txt"] } };
    const asking = { kind: "commit", repo, base, head: await change(repo, base, "deploy.txt", 1), policy };
    for (let n = 0; n < ASKING; n++) await reviewed(producer, { ...asking, series: `pull-${n}` }, "inconclusive");
    const tasks = diffTasks(REVIEWS - ASKING, (n) => ({
      labels: { title: `Scale module ${n}`, team: `team-${n % 1000}` },
    }));
    await secondsToReview(producer, tasks);
    const patch = diffTasks(FILES)
      .map(({ patch }) => patch)
      .join("");
    await reviewed(producer, { id: "diff", kind: "patch", patch }, "passed");
    const test = `seq -f 'ok %g - a test that passes' 999999 | head -c ${LOG_BYTES}`;
    const head = await change(repo, base, "notes.md", 2);
    await reviewed(producer, { id: "log", kind: "commit", repo, base, head, commands: { test } }, "passed");

    const browser = await chromium.launch({ executablePath: await sh(folder, "command -v chromium") });
    try {
      const localStorage = [{ name: "veto.token.v1", value: TOKEN }];
      const storageState = { cookies: [], origins: [{ origin: producer.url, localStorage }] };
      const tab = await (await browser.newContext({ storageState })).newPage();
      const msOf = async (route, selector) => {
        const times = [];
        while (times.length <= ROUNDS) {
          // A reload, so that nothing comes from the page's own cache.
          await tab.goto(`${producer.url}/?${Math.random()}#/workers`);
          await tab.locator(".facts").first().waitFor();
          times.push(await tab.evaluate(msUntilPainted, [route, selector]));
        }
        return Math.round(median(times.slice(1)));
      };
      const small = await msOf(`/reviews/${tasks.at(-1).id}`, ".diff-line");
      const lists = [];
      for (const query of ["", "q=module+scale", "q=bench-777+777", "label=team%3Dteam-7&outcome=approved"])
        lists.push(await msOf(`/reviews?${query}`, "tbody a.subject"));
      const row = (work, times, limit) => ({
        work,
        baseline: `a review of one line: ${small} ms`,
        measured: `${times.join(", ")} ms (${(Math.max(...times) / small).toFixed(1)} times as long)`,
        reach: `under ${limit.toLocaleString("en")} ms`,
        holds: Math.max(...times) < limit,
      });
      return [
        row(
          "The page's list of 100,000 reviews: unfiltered, by common words, by rare words, and by label and outcome",
          lists,
          200,
        ),
        row(
          `The inbox, with ${ASKING} of the 100,000 reviews waiting: its rows, and the first one's items`,
          [await msOf("/inbox", ".inbox h2"), await msOf("/inbox", ".inbox [type=checkbox]")],
          200,
        ),
        row("Opening a diff of 5,000 files", [await msOf("/reviews/diff", ".diff-line")], 1000),
        row("Opening a log of 8 MB", [await msOf("/reviews/log", ".log samp")], 1000),
      ];
    } finally {
      await browser.close();
    }
  });
}
