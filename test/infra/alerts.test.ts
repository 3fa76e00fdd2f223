import { expect, test } from "vitest";
import { parse } from "yaml";
import { read, run } from "./programs.ts";

const rules = parse(read("infra/prometheus/alerts.yml")).groups.flatMap((group) => group.rules);

test("Prometheus accepts its settings and its rules", async () => {
  const { code, stdout, stderr } = await run("promtool", ["check", "config", "infra/prometheus/prometheus.yml"]);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain(`${rules.length} rules found`);
});

test("each alert fires when it should, and is silent when it should not", async () => {
  const { code, stdout, stderr } = await run("promtool", ["test", "rules", "infra/prometheus/alerts.test.yml"]);
  expect(code, stdout + stderr).toBe(0);
});

test.for(rules)("$alert has a case of firing, a case of silence and an entry in the runbook", (rule) => {
  const cases = parse(read("infra/prometheus/alerts.test.yml"))
    .tests.flatMap((scenario) => scenario.alert_rule_test ?? [])
    .filter(({ alertname }) => alertname === rule.alert);
  expect(new Set(cases.map(({ exp_alerts }) => exp_alerts.length > 0))).toEqual(new Set([true, false]));
  expect(rule.annotations.runbook).toBe(`docs/how-to/runbook.md#${rule.alert.toLowerCase()}`);
  expect(read("docs/how-to/runbook.md")).toContain(`\n## ${rule.alert}\n`);
});
