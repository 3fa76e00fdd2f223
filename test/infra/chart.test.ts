import { join } from "node:path";
import { veto } from "@veto/cli/testing";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { helm, OWN_SECRET, podsOf, render } from "./chart.ts";
import { read, run } from "./programs.ts";

const envOf = ({ spec }) => Object.fromEntries(spec.containers[0].env.map(({ name, value }) => [name, value]));

test("under the longest release name, every object has a valid name and selects its own pods", async () => {
  const objects = await render({ secrets: OWN_SECRET, gc: { manifestsDays: 365 } }, "a".repeat(53));
  const kinds =
    "CronJob Deployment NetworkPolicy PodDisruptionBudget ScaledObject Secret Service ServiceAccount ServiceMonitor";
  expect([...new Set(objects.map(({ kind }) => kind))].sort().join(" ")).toBe(kinds);
  const pods = podsOf(objects);
  const selected = (labels) =>
    Object.keys(pods).filter((name) =>
      Object.entries(labels).every(([key, value]) => pods[name].metadata.labels[key] === value),
    );
  for (const { kind, metadata, spec } of objects) {
    expect(metadata.name).toMatch(/^[a-z][a-z\d-]{0,51}$/);
    if (!["Deployment", "Service", "PodDisruptionBudget"].includes(kind)) continue;
    expect(selected(spec.selector.matchLabels ?? spec.selector)).toEqual([metadata.name.split("-").at(-1)]);
  }
  const { podSelector } = objects.find(({ kind }) => kind === "NetworkPolicy").spec;
  expect(selected(podSelector.matchLabels).sort()).toEqual(["finalizer", "forge", "gc", "producer", "worker"]);
  expect(pods.gc.spec.containers[0].args.join(" ")).toBe("gc --logs-days 30 --manifests-days 365");
});

test("each service gets only its own keys, real flags and documented settings, and a worker the time to drain", async () => {
  const pods = podsOf(await render({ env: { VETO_INDEX_SIZE: 2_000_000 } }));
  const holders = (key) => Object.keys(pods).filter((name) => JSON.stringify(pods[name]).includes(`"key":"${key}"`));
  expect([holders("signing-key"), holders("token")]).toEqual([["finalizer"], ["producer"]]);
  expect(holders("secrets-key").sort()).toEqual(["forge", "producer", "worker"]);
  expect(holders("forge-key").sort()).toEqual(["forge", "producer"]);
  expect(envOf(pods.finalizer).VETO_INDEX_SIZE).toBe("2000000");
  expect([envOf(pods.worker).VETO_DRAIN_S, pods.worker.spec.terminationGracePeriodSeconds]).toEqual(["7200", 7215]);
  const docs = ["settings", "store"].map((page) => read(`docs/reference/${page}.md`)).join();
  for (const pod of Object.values(pods)) {
    expect(Object.keys(envOf(pod)).filter((name) => !docs.includes(name))).toEqual([]);
    const { args } = pod.spec.containers[0];
    const { out } = await veto([...args, "--help"]);
    expect(args.filter((arg) => /^[a-z-]/.test(arg) && !out.includes(arg))).toEqual([]);
  }
});

test("the scaler's query counts this fleet's waiting and running reviews once, whatever the number of producers", async () => {
  const { triggers, minReplicaCount } = (await render()).find(({ kind }) => kind === "ScaledObject").spec;
  const { query, threshold } = triggers.find(({ metadata }) => metadata.query.includes('"run"')).metadata;
  const gauge = (pod, state, values, release = "shop") => ({
    series: `veto_queue_tasks{namespace="reviews",veto_release="${release}",pod="${pod}",queue="run",state="${state}"}`,
    values,
  });
  const input_series = ["a", "b"].flatMap((pod) => [gauge(pod, "waiting", "5 0 0"), gauge(pod, "held", "2 1 0")]);
  input_series.push(gauge("c", "waiting", "9 9 9", "other"));
  const promql_expr_test = [7, 1, 0].map((value, minute) => ({
    expr: query,
    eval_time: `${minute}m`,
    exp_samples: [{ labels: "{}", value }],
  }));
  const folder = scratchFolder();
  writeFiles(folder, { "test.yml": JSON.stringify({ tests: [{ interval: "1m", input_series, promql_expr_test }] }) });
  expect(await run("promtool", ["test", "rules", join(folder, "test.yml")])).toMatchObject({ code: 0 });
  expect([threshold, minReplicaCount]).toEqual(["2", 0]);
});

test.each([
  [{ store: "/data" }, "store must be s3://"],
  [{ allowedRepos: [] }, "allowedRepos must name"],
  [{ secrets: { existing: "" } }, "secrets.values.redis-url"],
  [{ autoscaling: { prometheus: "" } }, "autoscaling.prometheus"],
])("the values %j are refused", async (values, complaint) => {
  expect(await helm(values)).toMatchObject({ code: 1, stderr: expect.stringContaining(complaint) });
});
