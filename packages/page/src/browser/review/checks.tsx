import type { CheckResult } from "@veto/core";
import type { VNode } from "preact";
import { Card } from "../parts/card.tsx";

const STATUSES = {
  pass: { tone: "approved", text: "Pass" },
  fail: { tone: "rejected", text: "Fail" },
  error: { tone: "inconclusive", text: "Error" },
  skipped: { tone: "cancelled", text: "Skipped" },
};

export function Checks({ checks }: { checks: CheckResult[] }): VNode {
  return (
    <Card title="Checks">
      <ul class="checks">
        {checks.map(({ name, status, message }, index) => (
          <li key={index}>
            <span class="badge" data-tone={STATUSES[status]?.tone}>
              {STATUSES[status]?.text ?? status}
            </span>
            <b>{name}</b>
            <span class="quiet verbatim">{message}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
