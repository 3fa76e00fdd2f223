import { decide, matchesFilter, summarizeManifest, toManifest } from "@veto/core";
import { patchReport } from "@veto/core/testing";
import { expect, test } from "vitest";
import { redisForTest } from "../../../../test/support/redis.ts";
import { Completion } from "./completion.ts";
import { PREFIX, positionOf, refOf } from "./layout.ts";
import { listReviews } from "./listing.ts";
import { tenantStats } from "./stats.ts";

const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);
const timeOf = (minute) => new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString();

function manifestOf(n) {
  const labels = { title: `${["Fix", "Étoffer", "Drop"][n % 3]} the ${n % 5 ? "login" : "export"}`, pull: `${n % 7}` };
  const task = { kind: "commit", repo: `https://git.test/shop/app-${n % 4}.git`, head: `topic-${n}`, labels };
  const report = patchReport(`r${n}`, { task: { ...task, series: `s${n % 11}` }, accepted_at: timeOf(n) });
  const manifest = toManifest({ ...report, subject: { head: "a".repeat(40) } }, decide(report, []));
  const rejection = { outcome: "rejected", reasons: [{ code: "tests_failed", owner: "change", message: "" }] };
  return { ...manifest, ...(n % 9 === 0 && rejection), run: { ...manifest.run, finished_at: timeOf(n + (n % 40)) } };
}

const FILTERS = [
  {},
  { state: "done" },
  { q: "EXPORT  étoffer" },
  { q: "topic-61" },
  { q: "commit" },
  { label: ["pull=3", "title"], repo: "https://GIT.test/shop/app-1" },
  { outcome: "rejected", series: "s1" },
  { reason: "TESTS_FAILED", owner: "change", kind: "commit", since: timeOf(300), until: timeOf(612) },
  { finished_since: timeOf(500), finished_until: timeOf(530) },
];

async function idsOf(redis, filter, limit = 60) {
  const ids = [];
  for (let cursor: string | undefined; cursor !== null; ) {
    const page = await listReviews(redis, "default", { ...filter, limit, ...(cursor && { cursor }) });
    ids.push(...page.reviews.map(({ id }) => id));
    cursor = page.next_cursor;
  }
  return ids;
}

async function putInFlight(redis, id, accepted_at, task) {
  const position = positionOf(accepted_at, id);
  const body = JSON.stringify({ id, tenant: "default", submitter: "agent", accepted_at, task });
  await redis.hset(`${PREFIX}task:${refOf("default", id)}`, { body, position, queue: "run", job: id });
  await redis.zadd(`${PREFIX}open:default`, 0, position);
}

test("each filter finds its reviews as they finish late, are dropped and are rebuilt", async () => {
  const { admin } = await redisForTest();
  const completion = new Completion(admin, 700);
  let kept = [];
  const addAndCheck = async (numbers) => {
    await completion.index(numbers.map(manifestOf));
    kept = [...kept, ...numbers].sort((a, b) => b - a).slice(0, 700);
    const rows = kept.map((n) => summarizeManifest(manifestOf(n)));
    for (const filter of FILTERS.toReversed()) {
      const expected = rows.filter((row) => matchesFilter(row, filter)).map(({ id }) => id);
      expect(await idsOf(admin, filter), JSON.stringify(filter)).toEqual(expected);
    }
  };
  await addAndCheck(range(0, 720).filter((n) => n % 36 !== 9));
  await addAndCheck([9]);
  await addAndCheck([513, ...range(720, 1000)]);
  await completion.clear("default");
  kept = [];
  await addAndCheck(range(400, 620));
});

test("reviews in flight keep their places among the finished ones", async () => {
  const { admin } = await redisForTest();
  await new Completion(admin, 1000).index(range(0, 600).map(manifestOf));
  await putInFlight(admin, "waiting", timeOf(555), { kind: "commit", repo: "/app", head: "topic-55x" });
  expect((await idsOf(admin, { q: "topic-55" }, 4)).join(" ")).toBe(
    "r559 r558 r557 r556 waiting r555 r554 r553 r552 r551 r550 r55",
  );
  expect(await idsOf(admin, { state: "in_flight" })).toEqual(["waiting"]);
  expect(await idsOf(admin, { state: "running" })).toEqual([]);
  expect(await idsOf(admin, { q: "topic-55x", finished_since: timeOf(0) })).toEqual([]);
});

test("a task that waits counts in the backlog of each bucket since, even if nobody noted it", async () => {
  const { admin } = await redisForTest();
  await putInFlight(admin, "waiting", new Date(Date.now() - 5.5 * 3600_000).toISOString(), {});
  const { buckets } = await tenantStats(admin, "default", "24h");
  expect(buckets.map(({ backlog }) => backlog).join("")).toMatch(/^0+1{6,7}$/);
});
