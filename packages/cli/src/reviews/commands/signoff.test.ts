import { join } from "node:path";
import { VetoClient } from "@veto/client";
import { signoffItem } from "@veto/core";
import { loadSigner } from "@veto/finalizer";
import { openStore } from "@veto/store";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFleet } from "../../../../../test/support/fleet.ts";
import { APPROVES, checkedRepository } from "../../../../../test/support/tasks.ts";
import { documentsOf, fixture } from "../testing/samples.ts";

let fleet: Awaited<ReturnType<typeof startFleet>>;
let tenant: ReturnType<Awaited<ReturnType<typeof openStore>>["tenant"]>;

beforeAll(async () => {
  fleet = await startFleet();
  tenant = (await openStore(join(fleet.data, "store"), {})).tenant("default");
});
afterAll(() => fleet.stop());

const tokenFor = async (name, ...scopes) => (await fleet.client.createToken({ name, scopes })).token;
const clientOf = (token) => new VetoClient({ url: fleet.url, token });

test("a maintainer's token signs off, and the same commits are reviewed again for their submitter", async () => {
  const repo = checkedRepository();
  await fleet.client.submit(repo.task("good", { id: "first", series: "pr-1" }));
  const first = await fleet.client.wait("first");
  const item = signoffItem({ kind: "test_removed", name: "adds", message: "", excerpt: "" }, "adds");
  const manifest = { ...first, id: "asked", outcome: "inconclusive", signoff: { needed: [item], given: [] } };
  await tenant.add([{ manifest, envelope: (await loadSigner(fleet.env)).sign(manifest) }]);
  repo.git("branch", "-f", "good", "bad");
  const { run } = fixture({}, { ...fleet.env, VETO_TOKEN: await tokenFor("lead", "read", "signoff") });
  expect(await run(["signoff", "first", "--why", "Intended"])).toMatchObject({
    code: 2,
    err: expect.stringContaining("nothing to sign off"),
  });
  expect((await run(["signoff", "asked", "--why", " "])).code).toBe(2);
  const signed = await run(["signoff", "asked", "--why", "Intended", "--item", item.item.slice(7, 13), "--json"]);
  expect(signed.code).toBe(0);
  expect(documentsOf(signed)).toMatchObject([
    {
      subject: first.subject,
      submitter: "operator",
      task: { review: APPROVES, follows: "asked" },
      series: { name: "pr-1", attempt: 1 },
    },
  ]);
});

test.each(["the fleet", "this machine"])("flaky tests are added, listed and removed on %s", async (where) => {
  const { run, json } = fixture({}, where === "the fleet" ? fleet.env : {});
  const [name, repo] = ["net > a & b/c?", ["--repo", "https://example.com/app"]];
  const add = (until) => ["flaky", "add", name, ...repo, "--until", until];
  for (const day of ["2099-01-31", " 2099/1/31 ", "2099-02-01 00:59:59.999+01:00"]) {
    expect(await json(add(day))).toMatchObject({ name, until: "2099-01-31T23:59:59.999Z" });
  }
  for (const day of ["01/02/2099", "2099-02-30", "soon"]) expect((await run(add(day))).err).toContain("YYYY-MM-DD");
  expect((await run(["flaky", "list"])).out).toContain(name);
  expect((await run(["flaky", "list", "--repo", "https://example.com/other"])).out).toBe("");
  const remove = async () => (await run(["flaky", "remove", name, "--repo", "https://example.com/app.git"])).code;
  expect([await remove(), await remove()]).toEqual([0, 2]);
});

test("a held-out log needs the policy scope, is read on the local store, and is collected", async () => {
  const digest = await tenant.hiddenBlobs.put(Buffer.from("held out"));
  const agent = clientOf(await tokenFor("agent", "read", "submit"));
  await expect(agent.blob(digest)).rejects.toMatchObject({ status: 403 });
  await expect(agent.submit({ kind: "patch", patch: { blob: digest } })).rejects.toMatchObject({ status: 400 });
  expect(String(await clientOf(await tokenFor("owner", "read", "policy")).blob(digest))).toBe("held out");
  const [{ id }] = await fleet.client.submit({ kind: "patch", patch: "" });
  const manifest = { ...(await fleet.client.wait(id)), id: "hidden", artifacts: { Held_log: digest } };
  await tenant.add([{ manifest, envelope: (await loadSigner(fleet.env)).sign(manifest) }]);
  const { run } = fixture({}, fleet.env);
  expect((await run(["logs", "hidden", "held", "--local"])).out).toBe("held out");
  await run(["gc", "--logs-days", "0"]);
  expect(await tenant.hiddenBlobs.get(digest)).toBeUndefined();
});
