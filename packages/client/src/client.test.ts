import { join } from "node:path";
import { LIMITS, sha256 } from "@veto/core";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { clientFromEnv, InputError, VetoClient, VetoError } from "./index.ts";
import { problem, receipts, scriptedServer } from "./testing/scripted.ts";

const TASK = { kind: "patch", patch: "a diff" };
const ME = { body: { name: "ci", tenant: "web", scopes: ["read"] } };

async function clientOf(answers, options = {}) {
  const server = await scriptedServer(...answers);
  return { ...server, client: new VetoClient({ url: server.url, token: "secret", ...options }) };
}

test("a submission whose answer is lost is sent again with the same ids", async () => {
  const { client, requests } = await clientOf(["drop", problem(503, "Redis is down"), { status: 502 }, receipts], {
    connectForMs: 60_000,
  });
  const [first, second] = await client.submit([TASK, { ...TASK, id: "mine" }]);
  expect(first.id).toMatch(/^[0-9A-Z]{26}$/);
  expect(second).toEqual({ id: "mine", state: "queued" });
  expect(requests).toHaveLength(4);
  expect(new Set(requests.map(({ body }) => body.toString())).size).toBe(1);
  expect(requests[0].headers).toMatchObject({ authorization: "Bearer secret", "content-type": "application/json" });
});

test("a retry waits for Retry-After, as seconds or as a date", async () => {
  const delays = [];
  const past = new Date(0).toUTCString();
  const answers = [problem(429, "slow", { "retry-after": "1" }), problem(429, "slow", { "retry-after": past }), ME];
  const { client, requests } = await clientOf(answers, { onRetry: (error) => delays.push(error.retryAfterMs) });
  await client.me();
  expect(delays).toEqual([1000, 0]);
  expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(1000);
});

test("a Retry-After beyond the deadline is an error at once, with the problem's details", async () => {
  const { client, requests } = await clientOf([problem(429, "the backlog is full", { "retry-after": "3600" })]);
  await expect(client.submit(TASK)).rejects.toMatchObject({
    code: "refused",
    status: 429,
    retryAfterMs: 3_600_000,
    problem: { detail: "the backlog is full" },
    message: expect.stringContaining("the backlog is full"),
  });
  expect(requests).toHaveLength(1);
});

test.for([400, 401, 403, 404, 409, 413, 500])("a %i is not retried", async (status) => {
  const { client, requests } = await clientOf([problem(status, "no")]);
  await expect(client.get("a")).rejects.toMatchObject({ status });
  expect(requests).toHaveLength(1);
});

test("retries end at the deadline", async () => {
  const { client } = await clientOf([problem(503, "Redis is down")], { retryForMs: 300 });
  await expect(client.me()).rejects.toMatchObject({ status: 503 });
});

test("a producer that is gone, or that never answers, is unreachable", async () => {
  const { client, url, close } = await clientOf(["hang"], { timeoutMs: 50, retryForMs: 0 });
  await expect(client.me()).rejects.toThrow(`cannot reach ${url}: no answer within 0.05 s`);
  await close();
  await expect(client.me()).rejects.toMatchObject({ code: "unreachable" });
});

test("a token is not made twice when an answer is lost", async () => {
  const { client, requests } = await clientOf(["drop"]);
  await expect(client.createToken({ name: "ci", scopes: ["read"] })).rejects.toThrow(VetoError);
  expect(requests).toHaveLength(1);
});

test("an abort ends a request and a pause alike, with its reason", async () => {
  const reason = new Error("enough");
  const hung = await clientOf(["hang"]);
  const during = new AbortController();
  const waiting = hung.client.wait("a", { signal: during.signal });
  await expect.poll(() => hung.requests.length).toBe(1);
  during.abort(reason);
  await expect(waiting).rejects.toBe(reason);

  const between = new AbortController();
  const { client } = await clientOf([problem(503, "down")], { onRetry: () => between.abort(reason) });
  await expect(client.me({ signal: between.signal })).rejects.toBe(reason);
});

test("a long list is split by count and by size, and keeps its order", async () => {
  const { client, requests } = await clientOf([receipts]);
  const large = { ...TASK, patch: "é".repeat(1_000_000) };
  const tasks = [...Array(1001).fill(TASK), ...Array(9).fill(large)].map((task, at) => ({ ...task, id: `t${at}` }));
  expect((await client.submit(tasks)).map(({ id }) => id)).toEqual(tasks.map(({ id }) => id));
  expect(requests.map(({ body }) => JSON.parse(body).length)).toEqual([1000, 9, 1]);
  expect(Math.max(...requests.map(({ body }) => body.length))).toBeLessThanOrEqual(LIMITS.requestBytes);
});

test("the ids that it makes sort in the order of the tasks", async () => {
  const { client } = await clientOf([receipts]);
  const ids = (await client.submit(Array(100).fill(TASK))).map(({ id }) => id);
  expect([...new Set(ids)].sort()).toEqual(ids);
});

test("when a later part of a list is refused, the error tells what was queued", async () => {
  const { client } = await clientOf([receipts, problem(409, "conflict")]);
  const error = await client.submit(Array(1001).fill(TASK)).catch((thrown) => thrown);
  expect([error.status, error.accepted.length]).toEqual([409, 1000]);
});

test("one invalid task keeps the whole list from being sent", async () => {
  const { client, requests } = await clientOf([receipts]);
  await expect(client.submit([TASK, { ...TASK, colour: 1 }])).rejects.toThrow('task 2: unknown field "colour"');
  expect(await client.submit([])).toEqual([]);
  expect(requests).toEqual([]);
});

test("a large patch is uploaded first, and the task names its blob", async () => {
  const { client, requests } = await clientOf([{ status: 204 }, receipts]);
  const patch = "+line\n".repeat(200_000);
  await client.submit({ ...TASK, patch });
  expect(requests[0]).toMatchObject({
    method: "PUT",
    url: `/v1/blobs/${sha256(patch)}`,
    headers: { "content-type": "application/octet-stream" },
  });
  expect(JSON.parse(requests[1].body)[0].patch).toEqual({ blob: sha256(patch) });
});

test("ids are encoded under the URL's prefix, and one that would reach another route is refused", async () => {
  const { url, requests } = await scriptedServer({ body: { id: "x", state: "queued" } });
  const client = new VetoClient({ url: `${url}/veto/`, token: "secret" });
  await client.get("pr/7?x#é");
  await expect(client.get("..")).rejects.toThrow(InputError);
  await expect(client.cancel("")).rejects.toThrow(InputError);
  await expect(client.blob("../tokens")).rejects.toThrow(InputError);
  expect(requests.map((request) => request.url)).toEqual(["/veto/v1/reviews/pr%2F7%3Fx%23%C3%A9"]);
});

test("listAll follows cursors past an empty page", async () => {
  const row = { state: "queued", kind: "patch", submitter: "ci", accepted_at: "2026-01-01T00:00:00Z", reasons: [] };
  const page = (ids, next_cursor) => ({ body: { reviews: ids.map((id) => ({ ...row, id })), next_cursor } });
  const { client, requests } = await clientOf([page(["a"], "1"), page([], "2"), page(["b"], null)]);
  const ids = [];
  for await (const { id } of client.listAll({ label: "a=b&c" })) ids.push(id);
  expect(ids).toEqual(["a", "b"]);
  expect(requests.at(-1).url).toBe("/v1/reviews?label=a%3Db%26c&cursor=2");
});

test.for([
  ["a web page", { body: "<html>" }, (client) => client.me(), /the body is wrong/],
  ["a foreign error", { status: 404, body: "nope" }, (client) => client.me(), /answers 404/],
  ["a redirect", { status: 301, headers: { location: "/login" } }, (client) => client.me(), /redirects to \/login/],
  ["too few receipts", { body: { reviews: [] } }, (client) => client.submit(TASK), /does not answer as/],
  ["done, with no manifest", { body: { id: "a", state: "done" } }, (client) => client.wait("a"), /does not answer as/],
  ["the wrong bytes", { body: "other" }, (client) => client.blob(sha256("log")), /sent bytes that do not match/],
])("%s is a bad answer", async ([, answer, call, message]) => {
  const { client } = await clientOf([answer]);
  await expect(call(client)).rejects.toMatchObject({ code: "bad_answer", message: expect.stringMatching(message) });
});

test.for([
  ["veto.invalid:7380", "hunter2"],
  ["http://me:hunter2@veto.invalid", "t"],
  ["http://veto.invalid", "hunter2\nmore"],
])("the address %j with the token %j is refused, and the secret is not repeated", ([url, token]) => {
  expect(() => new VetoClient({ url, token })).toThrow(/^(?!.*hunter2).* must /);
});

test("the token comes from VETO_TOKEN, or else from the data folder", async () => {
  const { url, requests } = await scriptedServer(ME);
  const env = { VETO_URL: url, VETO_DATA: scratchFolder() };
  await expect(clientFromEnv(env)).rejects.toThrow("set VETO_TOKEN");
  await expect(clientFromEnv({ VETO_DATA: env.VETO_DATA })).rejects.toThrow("veto up");
  writeFiles(env.VETO_DATA, { token: "\ufefffrom-file\r\n" });
  await (await clientFromEnv(env)).me();
  await (await clientFromEnv({ ...env, VETO_TOKEN: "from-env" })).me();
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer from-file", "Bearer from-env"]);
  await expect(clientFromEnv({ ...env, VETO_DATA: join(env.VETO_DATA, "token") })).rejects.toThrow("ENOTDIR");
});
