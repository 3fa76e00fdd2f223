import { join } from "node:path";
import { parseYamlDocuments } from "@veto/core";
import { expect } from "vitest";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { blocksOf, run } from "./programs.ts";

/** The docs' example, which turns every part on. */
const DOCUMENTED = blocksOf("docs/how-to/deploying.md", "yaml").find((block) => block.includes("serviceMonitor"));
export const OWN_SECRET = {
  existing: "",
  values: { "redis-url": "a", token: "b", "signing-key": "c\nd", "secrets-key": "e", "forge-key": "f" },
};

export function helm(values = {}, release = "shop") {
  const folder = scratchFolder();
  writeFiles(folder, { "documented.yaml": DOCUMENTED, "more.json": JSON.stringify(values) });
  const files = ["documented.yaml", "more.json"].flatMap((name) => ["--values", join(folder, name)]);
  const args = ["template", release, "infra/helm/veto", "--namespace", "reviews", "--kube-version", "1.34.0", ...files];
  return run("helm", args, { env: { HOME: folder } });
}

export async function render(values?, release?) {
  const { code, stdout, stderr } = await helm(values, release);
  expect(code, stderr).toBe(0);
  return parseYamlDocuments(stdout, "the chart").filter(Boolean);
}

/** By service, the pods that the objects would make. */
export function podsOf(objects) {
  const templates = objects.flatMap(({ spec }) => spec?.template ?? spec?.jobTemplate?.spec.template ?? []);
  const podOf = ({ metadata, spec }) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { ...metadata, name: "one" },
    spec,
  });
  return Object.fromEntries(templates.map((template) => [template.spec.containers[0].name, podOf(template)]));
}
