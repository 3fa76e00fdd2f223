import { expect, test } from "vitest";
import { blocksOf, read, run } from "./programs.ts";

test("actionlint accepts the documented workflow", async () => {
  const [workflow] = blocksOf("docs/how-to/verifying.md", "yaml");
  expect(workflow).toContain("veto submit");
  expect(await run("actionlint", ["-"], { input: workflow })).toMatchObject({ code: 0, stdout: "" });
});

test("every variable of the compose file is documented, or made by make-env.sh", () => {
  const known = read("docs/how-to/deploying.md") + read("infra/make-env.sh");
  const names = [...read("docker-compose.yml").matchAll(/\$\{(\w+)/g)].map(([, name]) => name);
  expect(names).toContain("VETO_WORKERS");
  expect(names.filter((name) => !new RegExp(`\\b${name}\\b`).test(known))).toEqual([]);
});
