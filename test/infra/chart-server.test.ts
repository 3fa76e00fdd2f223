import { expect, test } from "vitest";
import { apiServerForTest } from "./api-server.ts";
import { OWN_SECRET, podsOf, render } from "./chart.ts";

/** The operators' own definitions are not ours to ship, so these take any content. */
function definitionOf({ apiVersion, kind }) {
  const [[group, name], plural] = [apiVersion.split("/"), `${kind.toLowerCase()}s`];
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name, served: true, storage: true, schema }],
    },
  };
}

test("a real API server accepts every object and pod, and all but the worker under the restricted standard", async () => {
  const { create } = await apiServerForTest();
  const objects = await render({ secrets: OWN_SECRET, gc: { manifestsDays: 365 } }, "a".repeat(53));
  for (const object of objects.filter(({ kind }) => /ScaledObject|ServiceMonitor/.test(kind)))
    await create(definitionOf(object));
  for (const name of ["privileged", "restricted"]) {
    await create({
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name, labels: { "pod-security.kubernetes.io/enforce": name } },
    });
  }
  const tryOut = (object, namespace = "privileged") => create(object, { namespace, dryRun: true });
  for (const object of objects) await expect.poll(() => tryOut(object), { message: object.kind }).toEqual({});

  for (const namespace of ["privileged", "restricted"])
    await create(
      objects.find(({ kind }) => kind === "ServiceAccount"),
      { namespace },
    );
  const { worker, ...others } = podsOf(objects);
  expect(Object.keys(others).sort()).toEqual(["finalizer", "forge", "gc", "producer"]);
  for (const pod of Object.values(others)) expect(await tryOut(pod, "restricted")).toEqual({});
  expect(await tryOut(worker)).toEqual({});
  expect((await tryOut(worker, "restricted")).refusal).toContain("seccompProfile");
  expect((await tryOut({ ...worker, spec: { ...worker.spec, hostUsers: true } })).refusal).toContain("procMount");
}, 240_000);
