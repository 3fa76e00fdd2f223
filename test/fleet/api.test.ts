import { execFileSync } from "node:child_process";
import { verifyEnvelope } from "@veto/attest";
import { LIMITS, sha256 } from "@veto/core";
import { findProgram } from "@veto/installation";
import Ajv from "ajv/dist/2020.js";
import { afterAll, beforeAll, expect, test } from "vitest";
import { request } from "../support/cluster.ts";
import { metricValue, startFleet } from "../support/fleet.ts";
import { APPROVES, diffTask } from "../support/tasks.ts";

let fleet: Awaited<ReturnType<typeof startFleet>>;
beforeAll(async () => {
  fleet = await startFleet({ env: { VETO_ALLOWED_REPOS: "/srv/git" } });
});
afterAll(() => fleet.stop());

const call = (method, path, body?) => request(fleet.url, method, path, { token: fleet.token, body });
const post = (body) => call("POST", "/v1/reviews", body);
const manifestOf = async (task) => fleet.client.wait((await fleet.client.submit([task]))[0].id);
const commit = (fields) => ({ kind: "commit", repo: "/srv/git/a", head: "main", ...fields });

test("a task ends in a manifest whose envelope verifies with the published key", async () => {
  const accepted = await post(diffTask({ review: APPROVES }));
  expect([accepted.status, accepted.json.reviews[0].state]).toEqual([202, "queued"]);
  const { id } = accepted.json.reviews[0];
  const { json } = await call("GET", `/v1/reviews/${id}?wait=100`);
  expect(json).toMatchObject({
    id,
    state: "done",
    manifest: { outcome: "approved", tenant: "default", submitter: "operator" },
  });
  const [envelope, key] = await Promise.all([call("GET", `/v1/reviews/${id}/attestation`), call("GET", "/v1/key")]);
  expect(verifyEnvelope(envelope.json, [key.text])).toEqual(json.manifest);
  await expect
    .poll(() =>
      fleet
        .logs()
        .filter((line) => line.id === id)
        .map(({ msg }) => msg)
        .sort(),
    )
    .toEqual(["accepted", "checked", "complete"]);
});

test.each(["123", "a:b", "meta", "../x y/é?#%", '|}{"', "🙂".repeat(100)])("the id %s stays text", async (id) => {
  expect(await manifestOf(diffTask({ id, series: id }))).toMatchObject({ id, outcome: "passed" });
  expect((await fleet.client.list({ series: id })).reviews.map((row) => row.id)).toEqual([id]);
  expect((await fleet.client.series(id)).attempts).toHaveLength(1);
});

test("an id names one review for good, and a list with a conflict queues nothing", async () => {
  const task = diffTask({ id: "once" }, "x".repeat(20_000));
  const first = await manifestOf(task);
  expect(first.task.patch).toEqual({ blob: sha256(task.patch) });
  expect((await post([task, task])).json.reviews).toEqual([
    { id: "once", state: "done" },
    { id: "once", state: "done" },
  ]);
  expect((await post([diffTask({ id: "beside" }), diffTask({ id: "once" })])).status).toBe(409);
  expect((await post([diffTask({ id: "beside" }), diffTask({ id: "beside" }, "other")])).status).toBe(409);
  expect((await call("GET", "/v1/reviews/beside")).status).toBe(404);
});

test.each([
  ["an unknown field", diffTask({ colour: 1 }), 400, 'task 2: unknown field "colour"'],
  ["a ref that is a flag", commit({ head: "--help" }), 400, "must not start with -"],
  ["a repository outside the list", commit({ repo: "/srv/git-private/a" }), 400, "outside VETO_ALLOWED_REPOS"],
  ["a relative path", commit({ repo: "a" }), 400, "relative path"],
  ["a file's name", { kind: "patch", patch: "", patch_file: "/etc/hostname" }, 400, "patch_file"],
  ["a blob that was not sent", diffTask({ patch: { blob: sha256("?") } }), 400, "upload it first"],
])("%s is refused by name, and nothing is queued", async (_name, bad, status, detail) => {
  const answer = await post([diffTask({ id: "good" }), bad]);
  expect([answer.status, answer.headers.get("content-type")]).toEqual([
    status,
    "application/problem+json; charset=utf-8",
  ]);
  expect(answer.json.detail).toContain(detail);
  expect((await call("GET", "/v1/reviews/good")).status).toBe(404);
});

test.each([
  ["", 400, "empty"],
  ["[]", 400, "no task"],
  ["kind: patch", 400, "not usable JSON"],
  ['{"kind": "patch", "patch": "", "review": {"pass": false, "pass": true}}', 400, "occurs twice"],
  ["[".repeat(100_000), 400, "nested"],
  [JSON.stringify(Array(1001).fill({})), 413, "1000 tasks"],
  [" ".repeat(LIMITS.requestBytes + 1), 413, "16 MB"],
])("bad body %# gets its cause", async (body, status, detail) => {
  expect((await post(body)).json).toMatchObject({ status, detail: expect.stringContaining(detail) });
});

test("a body saved with a BOM is read like any other", async () => {
  expect((await post(`\uFEFF${JSON.stringify(diffTask())}\r\n`)).status).toBe(202);
});

test.each([
  ["/v1/reviews?outcome=fine", 400],
  ["/v1/reviews?colour=red", 400],
  ["/v1/reviews/a?wait=soon", 400],
  ["/v1/reviews/%zz", 400],
  ["/v1/blobs/md5:0", 400],
  [`/v1/blobs/${sha256("absent")}`, 404],
  ["/v1/series/none", 404],
  ["/v1/reviews/none/attestation", 404],
  ["/v1/nothing", 404],
])("GET %s is a problem of status %i", async (path, status) => {
  expect((await call("GET", path)).json).toMatchObject({ status, detail: expect.any(String) });
});

test("a blob comes back as it went in, and only under its own digest", async () => {
  const bytes = Buffer.from([0, 255, 60, 10]);
  expect((await call("PUT", `/v1/blobs/${sha256("other")}`, bytes)).status).toBe(400);
  expect(Buffer.from(await fleet.client.blob(await fleet.client.putBlob(bytes)))).toEqual(bytes);
});

test("the list is paged newest first, and filtered", async () => {
  const tasks = [0, 1, 2, 3, 4].map((n) =>
    diffTask({ id: `page-${n}`, labels: { batch: "paged" }, review: { pass: n !== 3 } }),
  );
  for (const { id } of await fleet.client.submit(tasks)) await fleet.client.wait(id);
  const ids = async (filter) =>
    (await fleet.client.list({ label: "batch=paged", ...filter })).reviews.map(({ id }) => id);
  const { next_cursor } = await fleet.client.list({ label: "batch=paged", limit: 3 });
  expect([await ids({ limit: 3 }), await ids({ cursor: next_cursor })]).toEqual([
    ["page-4", "page-3", "page-2"],
    ["page-1", "page-0"],
  ]);
  for (const filter of [
    { outcome: "rejected" },
    { reason: "review_rejected" },
    { owner: "reviewer" },
    { q: "PAGE-3" },
  ]) {
    expect(await ids(filter)).toEqual(["page-3"]);
  }
  for (const filter of [{ state: "queued" }, { kind: "commit" }, { repo: "/srv/git/a" }])
    expect(await ids(filter)).toEqual([]);
});

test("statistics and metrics count a review once, and promtool accepts the metrics", async () => {
  const counts = async () => [
    (await fleet.client.stats("24h")).buckets.reduce((sum, { reasons }) => sum + (reasons.patch_empty ?? 0), 0),
    metricValue(await fleet.metrics(), 'veto_reasons_total{code="patch_empty",owner="change"}'),
  ];
  expect(await counts()).toEqual([0, 0]);
  for (const _twice of [1, 2]) await manifestOf(diffTask({ id: "counted", patch: "" }));
  await expect.poll(counts).toEqual([1, 1]);
  expect(execFileSync(findProgram("promtool"), ["check", "metrics"], { input: await fleet.metrics() }).toString()).toBe(
    "",
  );
});

test("real requests and answers fit the OpenAPI document", async () => {
  const { paths } = (await call("GET", "/v1/openapi.json")).json;
  const fits = (part, value) =>
    new Ajv({ strict: false, validateFormats: false }).validate(part.content["application/json"].schema, value);
  const task = diffTask({
    id: "documented",
    series: "documented",
    review: APPROVES,
    policy: { paths: { forbid: ["a"] } },
  });
  expect([task, { ...task, colour: 1 }].map((body) => fits(paths["/v1/reviews"].post.requestBody, body))).toEqual([
    true,
    false,
  ]);
  await manifestOf(task);
  const readable = Object.entries(paths)
    .filter(([, { get }]) => get?.responses[200].content["application/json"])
    // This fleet has no forge to check.
    .filter(([path]) => path !== "/v1/forges/{name}/check");
  expect(readable.length).toBeGreaterThan(8);
  for (const [path, { get }] of readable) {
    expect([path, fits(get.responses[200], (await call("GET", path.replace(/\{\w+\}/, "documented"))).json)]).toEqual([
      path,
      true,
    ]);
  }
});
