import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { SCOPES, sha256 } from "@veto/core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { request } from "../support/cluster.ts";
import { startFleet } from "../support/fleet.ts";
import { scratchFolder } from "../support/scratch.ts";
import { APPROVES, checkedRepository, diffTask } from "../support/tasks.ts";

const BLOB = sha256("red's");
const tokens = {};
let spare: string;
let fleet: Awaited<ReturnType<typeof startFleet>>;
const as = (who, method, path, body?) => request(fleet.url, method, path, { token: tokens[who], body });

beforeAll(async () => {
  fleet = await startFleet();
  const make = (name, tenant, scopes) => fleet.client.createToken({ name, tenant, scopes });
  for (const scope of SCOPES) tokens[scope] = (await make(scope, "red", [scope])).token;
  tokens.agent = (await make("agent", "red", ["read", "submit"])).token;
  tokens.blue = (await make("blue", "blue", ["admin"])).token;
  tokens.forged = `${tokens.admin.slice(0, -4)}AAAA`;
  tokens.operator = fleet.token;
  spare = (await make("spare", "red", ["read"])).id;
  await as("admin", "PUT", `/v1/blobs/${BLOB}`, "red's");
  await as("admin", "POST", "/v1/reviews", diffTask({ id: "reds", series: "reds" }));
  await as("admin", "GET", "/v1/reviews/reds?wait=100");
});
afterAll(() => fleet.stop());

/** Each route: who may call it on the tenant red's things, its status then, and what the tenant blue's admin gets. */
const TABLE = [
  ["POST /v1/reviews", "", "submit", 202, 202, diffTask()],
  ["GET /v1/reviews", "", "read", 200, 200],
  ["GET /v1/reviews/:id", "reds", "read", 200, 404],
  ["DELETE /v1/reviews/:id", "reds", "submit", 202, 404],
  ["GET /v1/reviews/:id/attestation", "reds", "read", 200, 404],
  ["GET /v1/reviews/:id/log", "reds", "read", 200, 404],
  ["POST /v1/reviews/:id/retry", "reds", "submit", 202, 404],
  ["GET /v1/workers", "", "read", 200, 200],
  ["GET /v1/events", "", "read", 200, 200],
  ["POST /v1/reviews/:id/signoff", "reds", "signoff", 409, 404, { why: "intended" }],
  ["POST /v1/reviews/:id/withdrawal", "reds", "signoff", 409, 404, {}],
  ["GET /v1/reviews/:id/sequel", "reds", "read", 200, 404],
  ["GET /v1/repositories", "", "read", 200, 200],
  ["GET /v1/audit", "", "read", 200, 200],
  ["GET /v1/audit/events", "", "admin", 200, 200],
  ["GET /v1/flaky", "", "read", 200, 200],
  ["PUT /v1/flaky", "", "policy", 200, 200, { repo: "/r", name: "connects" }],
  ["DELETE /v1/flaky", "", "policy", 400, 400],
  ["GET /v1/series/:name", "reds", "read", 200, 404],
  ["GET /v1/stats", "", "read", 200, 200],
  ["GET /v1/blobs/:digest", BLOB, "read", 200, 404],
  ["PUT /v1/blobs/:digest", sha256("new"), "submit", 201, 201, "new"],
  ["GET /v1/key", "", "any", 200, 200],
  ["GET /v1/keys", "", "any", 200, 200],
  ["GET /v1/me", "", "any", 200, 200],
  ["GET /v1/openapi.json", "", "any", 200, 200],
  ["POST /v1/tokens", "", "admin", 201, 403, { name: "more", tenant: "red", scopes: ["read"] }],
  ["GET /v1/tokens", "", "admin", 200, 200],
  ["DELETE /v1/tokens/:id", "SPARE", "admin", 200, 404],
  ["GET /v1/tenants", "", "admin", 200, 200],
  ["PUT /v1/tenants/:name", "red", "operator", 200, 403, { max_backlog: 1000 }],
  ["GET /v1/secrets", "", "admin", 200, 200],
  ["PUT /v1/secrets", "", "admin", 400, 400],
  ["DELETE /v1/secrets", "", "admin", 400, 400],
  ["GET /v1/forges", "", "operator", 200, 403],
  ["PUT /v1/forges/:name", "none", "operator", 400, 403],
  ["DELETE /v1/forges/:name", "none", "operator", 404, 403],
  ["POST /v1/forges/:name/repositories", "none", "operator", 400, 403],
  ["DELETE /v1/forges/:name/repositories", "none", "operator", 400, 403],
  ["GET /v1/queues", "", "read", 200, 200],
  ["POST /v1/queues/freeze", "", "admin", 400, 400],
  ["POST /v1/queues/thaw", "", "admin", 400, 400],
  ["GET /v1/forges/:name/check", "none", "operator", 404, 403],
  ["POST /v1/webhooks", "", "admin", 400, 400],
  ["GET /v1/webhooks", "", "admin", 200, 200],
  ["DELETE /v1/webhooks/:id", "none", "admin", 404, 404],
];

test("the table below has every route", async () => {
  const { paths } = (await as("operator", "GET", "/v1/openapi.json")).json;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/, ":$1")}`),
  );
  expect(TABLE.map(([route]) => route).sort()).toEqual(routes.sort());
});

test.each(TABLE)(
  "%s answers no token, each scope and another tenant as it should",
  async (route, parameter, needs, ok, forBlue, body?) => {
    const [method, path] = route.replace(/:\w+/, parameter === "SPARE" ? spare : parameter).split(" ");
    const expected = { nobody: 401, forged: 401, blue: forBlue, ...(needs === "operator" && { operator: ok }) };
    for (const scope of SCOPES)
      expected[scope] = needs === "any" || needs === scope || (scope === "admin" && needs !== "operator") ? ok : 403;
    const got = {};
    for (const who of Object.keys(expected)) {
      const answer = await as(who, method, path, body);
      got[who] = answer.status;
      if (who === "blue" && path !== "/v1/openapi.json") expect(answer.text).not.toMatch(/"reds?"/);
    }
    expect(got).toEqual(expected);
  },
);

test("a tenant cannot tell another's review or blob from none, and has ids of its own", async () => {
  expect((await as("blue", "GET", "/v1/reviews/reds")).text).toBe((await as("blue", "GET", "/v1/reviews/never")).text);
  expect((await as("blue", "POST", "/v1/reviews", diffTask({ patch: { blob: BLOB } }))).status).toBe(400);
  expect((await as("blue", "POST", "/v1/reviews", diffTask({ id: "reds" }, "other"))).status).toBe(202);
});

test.each([
  [diffTask({ review: APPROVES }), '"review"'],
  [diffTask({ policy: {} }), '"policy"'],
  [diffTask({ repo: "/r", merge: false }), '"policy"'],
  [diffTask({ repo: "/r", commands: { test: "true" } }), '"policy"'],
  [
    { kind: "finding", repo: "/r", head: "main", finding: { title: "t", confidence: "low", reproduce: "true" } },
    '"policy"',
  ],
  [
    {
      kind: "bundle",
      bundle: Object.fromEntries(
        ["work_unit", "result_manifest", "evaluator_plan", "candidate_root"].map((name) => [name, { blob: BLOB }]),
      ),
    },
    '"policy"',
  ],
])("an agent can neither approve itself nor choose its rules (%#)", async (task, scope) => {
  expect((await as("agent", "POST", "/v1/reviews", task)).json).toMatchObject({
    status: 403,
    detail: expect.stringContaining(scope),
  });
});

test("an agent reaches only its tenant's repositories, and only from a trusted base", async () => {
  const repo = checkedRepository();
  repo.branch("lax", { ".veto.yml": 'test:\n  run: "true"\n' });
  repo.git("checkout", "-q", "-b", "on-lax", "lax");
  repo.commit({ "check.sh": "false\n" });
  repo.git("checkout", "-q", "main");
  const submit = (head, base) =>
    as("agent", "POST", "/v1/reviews", repo.task(head, { base, review: undefined, merge: true }));
  const manifest = async (head, base) =>
    (await as("agent", "GET", `/v1/reviews/${(await submit(head, base)).json.reviews[0].id}?wait=100`)).json.manifest;
  expect((await submit("good", "main")).json.detail).toContain("allowed repositories of the tenant red");
  await fleet.client.setTenant("red", { allowed_repos: [repo.path] });
  expect(await manifest("good", "main")).toMatchObject({ outcome: "passed", tenant: "red", submitter: "agent" });
  expect(await manifest("on-lax", "lax")).toMatchObject({
    outcome: "inconclusive",
    reasons: [{ code: "policy_invalid" }],
  });
});

test("a link among a tenant's repositories reaches no other", async () => {
  const [repo, own] = [checkedRepository(), scratchFolder()];
  symlinkSync(repo.path, join(own, "link"));
  await fleet.client.setTenant("blue", { allowed_repos: [own] });
  await as("blue", "POST", "/v1/reviews", repo.task("good", { id: "linked", repo: join(own, "link") }));
  const { reasons } = (await as("blue", "GET", "/v1/reviews/linked?wait=100")).json.manifest;
  expect(reasons).toMatchObject([{ code: "repo_unreachable", message: expect.stringContaining("leads out of") }]);
});

test("a token is stored only as a hash, and is useless once revoked", async () => {
  const { id, token } = await fleet.client.createToken({ name: "brief", scopes: ["read"] });
  const status = async () => (await request(fleet.url, "GET", "/v1/me", { token })).status;
  expect(await status()).toBe(200);
  expect(execFileSync("sh", ["-c", 'grep -rlF -D skip -e "$1" "$2"; true', "sh", token, fleet.data]).toString()).toBe(
    "",
  );
  expect(fleet.output.out).not.toContain(token);
  await fleet.client.revokeToken(id);
  expect(await status()).toBe(401);
});
