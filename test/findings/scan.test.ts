import { appendFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { veto } from "@veto/cli/testing";
import { failure, lines } from "@veto/scanner/testing";
import { expect, onTestFinished, test } from "vitest";
import { fleetForTest, metricValue, startService } from "../support/fleet.ts";
import { createRepository } from "../support/repository.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";

const POLICY = "test: { run: sh test.sh, report: { format: tap } }\n";
const suite = (...points) =>
  `echo 1..${points.length}\n${points.map((point) => `echo '${point}'\n`).join("")}exit ${Number(points.some((point) => point.startsWith("not")))}\n`;
const project = (...points) => createRepository({ ".veto.yml": POLICY, "test.sh": suite(...points) });

/** Reviews a harmless change on each of the branches. */
async function reviewChanges({ client }, repository, names, fields = {}) {
  const heads = names.map((name) => repository.branch(name, { [`${name}.txt`]: name }));
  const receipts = await client.submit(
    heads.map((head) => ({ kind: "commit", repo: repository.path, head, ...fields })),
  );
  return Promise.all(receipts.map(({ id }) => client.wait(id)));
}

async function scan(fleet, args, env = {}) {
  const { code, out, err } = await veto(["scan", "--json", "--submit", ...args], { env: { ...fleet.env, ...env } });
  expect(out, err).not.toBe("");
  return { code, ...JSON.parse(out) };
}

const findingTasks = async ({ client }) => (await client.list({ kind: "finding" })).reviews;

function logOf(...entries) {
  const path = join(scratchFolder(), "app.log");
  appendFileSync(path, lines(...entries));
  return path;
}
const recurring = (text, ...origins) => origins.map((origin) => failure(`order ${origin}7f3: ${text}`, origin));

test("of a real failure, a fixed one and noise, two are filed, one is reproduced, and a second cycle files nothing", async () => {
  const fleet = await fleetForTest();
  const [broken, repaired, healthy] = [
    project("ok 1 - adds", "not ok 2 - rounds"),
    project("not ok 1 - parses"),
    project("ok 1 - works"),
  ];
  await reviewChanges(fleet, broken, ["a", "b", "c", "d"]);
  await reviewChanges(fleet, repaired, ["a", "b", "c"]);
  const fix = repaired.commit({ "test.sh": suite("ok 1 - parses") });
  // Noise: changes that break their own tests, one agent's loop on a broken base, and one missing commit.
  const heads = ["x", "y"].map((name) => healthy.branch(name, { "test.sh": `${suite("not ok 1 - works")}# ${name}` }));
  const noise = await fleet.client.submit(
    [...heads, "absent"].map((head) => ({ kind: "commit", repo: healthy.path, head })),
  );
  await Promise.all(noise.map(({ id }) => fleet.client.wait(id)));
  await reviewChanges(fleet, project("not ok 1 - loops"), ["a", "b", "c"], { series: "loop" });

  const first = await scan(fleet, ["--wait"]);
  expect(first).toMatchObject({
    code: 1,
    filed: 2,
    findings: [
      { signature: "fails on the base: rounds", origins: 4, filing: { commit: broken.base, outcome: "reproduced" } },
      { signature: "fails on the base: parses", origins: 3, filing: { commit: fix, outcome: "not_reproduced" } },
      { signature: "fails on the base: loops", confidence: "low", filing: { status: "skipped" } },
    ],
  });
  const { task } = await fleet.client.wait(first.findings[0].filing.task);
  expect(task).toMatchObject({ priority: "low", finding: { confidence: "high", symptom: "not ok 2 - rounds" } });

  const known = [{ filing: { status: "known", outcome: "reproduced" } }, { filing: { outcome: "not_reproduced" } }, {}];
  expect(await scan(fleet, [])).toMatchObject({ code: 0, filed: 0, findings: known });
  const { out } = await veto(["scan", "--submit"], { env: fleet.env });
  expect(out).toContain(`filed earlier for ${fix.slice(0, 7)}; not reproduced, so no change is warranted: veto show`);
  expect(out).toContain("not filed: below --min-confidence medium");
  rmSync(join(fleet.data, "scanner"), { recursive: true });
  expect(await scan(fleet, [])).toMatchObject({ filed: 0, findings: known });
  expect(await findingTasks(fleet)).toHaveLength(2);
});

test("a failure in a log is tried with the policy's tests, and again only with a new sighting and a new commit", async () => {
  const fleet = await fleetForTest();
  const text = "the total is $(echo negative)";
  const { path: repo, commit } = project(`not ok 1 - ${text}`);
  const log = logOf(...recurring(text, "a", "b").map((entry) => ({ ...entry, reproduce: "exit 0", repo: "/other" })));
  const cycle = () => scan(fleet, [log, "--repo", repo, "--wait"]);

  const { filing } = (await cycle()).findings[0];
  expect(await fleet.client.wait(filing.task)).toMatchObject({
    outcome: "reproduced",
    reproduction: { command: "sh test.sh" },
    task: { repo, finding: { symptom: "the total is $(echo negative" } },
  });
  appendFileSync(log, lines(...recurring(text, "c")));
  expect(await cycle()).toMatchObject({ filed: 0, findings: [{ count: 3 }] });
  commit({ "test.sh": suite("ok 1 - totals") });
  expect(await cycle()).toMatchObject({ filed: 0 });
  appendFileSync(log, lines(...recurring(text, "d")));
  expect(await cycle()).toMatchObject({ code: 0, filed: 1, findings: [{ filing: { outcome: "not_reproduced" } }] });
});

test("what the budget leaves out is filed by the next cycle, with a token that can only read and submit", async () => {
  const fleet = await fleetForTest();
  const { token } = await fleet.client.createToken({ name: "scanner", scopes: ["read", "submit"] });
  const log = logOf(...recurring("is lost", "a", "b", "c"), ...recurring("is late", "a", "b"));
  const args = [log, "--repo", project("ok 1 - works").path, "--budget", "1"];
  const cycle = (...more) => scan(fleet, [...args, ...more], { VETO_TOKEN: token });

  const refused = { filing: { status: "refused", reason: expect.stringContaining("policy") } };
  expect(await cycle("--reproduce", "true")).toMatchObject({ code: 2, filed: 0, findings: [refused] });
  expect(await cycle()).toMatchObject({
    filed: 1,
    left_out: { count: 1, best: [{ signature: "order <*>: is late" }] },
  });
  expect(await cycle("--wait")).toMatchObject({ code: 0, filed: 1, left_out: { count: 0 } });
  expect(await cycle()).toMatchObject({ filed: 0 });
});

test("a finding gets the branch's present policy, even if the last commit set it and the token may not choose one", async () => {
  const fleet = await fleetForTest();
  const { token } = await fleet.client.createToken({ name: "scanner", scopes: ["read", "submit"] });
  const { path, base, commit } = project("ok 1 - works");
  const tip = commit({ ".veto.yml": "test: { run: sh ./test.sh }\n" });
  const args = [logOf(...recurring("is lost", "a", "b")), "--repo", path, "--wait"];
  for (const head of [tip, base]) {
    rmSync(join(fleet.data, "scanner"), { recursive: true, force: true });
    const { findings } = await scan(fleet, head === tip ? args : [...args, "--head", head], { VETO_TOKEN: token });
    expect(await fleet.client.wait(findings[0].filing.task)).toMatchObject({
      outcome: "not_reproduced",
      subject: { base: tip, head },
      reproduction: { command: "sh ./test.sh" },
    });
  }
});

test("tests that a task brought are used again, and a repository out of reach is tried at its last base", async () => {
  const fleet = await fleetForTest();
  const repository = createRepository({ "test.sh": "exit 1" });
  await reviewChanges(fleet, repository, ["a", "b"], { commands: { test: "sh test.sh" } });
  const withoutGit = { PATH: scratchFolder() };
  expect(await scan(fleet, ["--wait"], withoutGit)).toMatchObject({
    findings: [{ signature: "the base is broken", filing: { commit: repository.base, outcome: "reproduced" } }],
  });
});

test("as a service it counts what it files and how that ends, and resumes after a stop and a rotation", async () => {
  const fleet = await fleetForTest();
  const log = logOf(...recurring("is lost", "a", "b", "c"), "junk", { level: 30, msg: "fine" });
  const args = ["scan", log, "--repo", project("ok 1 - works").path, "--submit", "--every", "50ms"];
  const start = async () => {
    const service = await startService(args, { env: fleet.env });
    onTestFinished(() => service.stop());
    return { ...service, value: async (series) => metricValue(await service.metrics(), series) };
  };

  const first = await start();
  await expect.poll(() => first.value('veto_findings_total{confidence="high",outcome="not_reproduced"}')).toBe(1);
  expect(await first.value('veto_findings_total{confidence="high",outcome="filed"}')).toBe(1);
  const results = ["failure", "ignored", "malformed"].map((result) =>
    first.value(`veto_scan_lines_total{result="${result}"}`),
  );
  expect(await Promise.all(results)).toEqual([3, 1, 1]);
  expect(await first.readiness()).toEqual({ ready: true, problems: {} });
  expect(await first.stop()).toMatchObject({ code: 0 });

  appendFileSync(log, lines(...recurring("is late", "a")));
  renameSync(log, `${log}.1`);
  writeFiles("/", { [log]: lines(...recurring("is late", "b")) });
  const second = await start();
  await expect.poll(() => second.value('veto_findings_total{confidence="medium",outcome="filed"}')).toBe(1);
  expect(await second.value('veto_scan_lines_total{result="failure"}')).toBe(2);
  expect(await second.value('veto_scan_cycles_total{result="error"}')).toBe(0);
  expect(await findingTasks(fleet)).toHaveLength(2);
});
