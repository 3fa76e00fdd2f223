import type { CoverageSummary, NamedTests, TestSummary } from "@veto/core";
import type { VNode } from "preact";
import { count, counted } from "../data/format.ts";
import { Card } from "../parts/card.tsx";

const GROUPS = [
  { key: "newly_failing", name: "Newly failing", tone: "rejected", open: true },
  { key: "removed", name: "Removed or skipped", tone: "rejected", open: true },
  { key: "failing_on_base", name: "Failing on the base too", tone: "repository", open: true },
  { key: "flaky", name: "Flaky", tone: "inconclusive", open: true },
  { key: "fixed", name: "Fixed", tone: "approved", open: false },
  { key: "renamed", name: "Renamed", tone: "cancelled", open: false },
] as const;

export function Tests({ tests }: { tests: TestSummary }): VNode {
  const shares = [
    { name: "passed", tone: "approved", value: tests.passed },
    { name: "failed", tone: "rejected", value: tests.failed },
    { name: "skipped", tone: "cancelled", value: tests.skipped },
  ].filter(({ value }) => value > 0);
  const tally = shares.map(({ name, value }) => `${count(value)} ${name}`).join(" · ");
  return (
    <Card title="Tests" aside={tally || "none ran"}>
      <div class="shares" aria-hidden="true">
        {shares.map(({ name, tone, value }) => (
          <span key={name} data-tone={tone} style={{ flexGrow: value }} />
        ))}
      </div>
      {GROUPS.filter(({ key }) => tests[key].count > 0).map(({ key, name, tone, open }) => (
        <details key={key} open={open}>
          <summary>
            <span class="keyed" data-tone={tone}>
              {name} <b>{count(tests[key].count)}</b>
            </span>
          </summary>
          <Named tests={tests[key]} />
        </details>
      ))}
    </Card>
  );
}

function Named({ tests }: { tests: NamedTests }): VNode {
  const unnamed = tests.count - tests.first.length;
  return (
    <ul class="items named">
      {tests.first.map(({ name, suite, message }, index) => (
        <li key={index}>
          <p>
            <b>{name}</b> <span class="quiet">{suite}</span>
          </p>
          {message && <pre>{message}</pre>}
        </li>
      ))}
      {unnamed > 0 && <li class="quiet">And {counted(unnamed, "more test")}: download test_results for all.</li>}
    </ul>
  );
}

export function Coverage({ coverage }: { coverage: CoverageSummary }): VNode {
  // Rounded down, so that a figure below its floor never looks equal to it.
  const percent = ({ covered, total }: { covered: number; total: number }): string =>
    total === 0 ? "–" : `${Math.floor((1000 * covered) / total) / 10}%`;
  return (
    <Card title="Coverage">
      <table>
        <thead>
          <tr>
            <th>Measure</th>
            <th>Change</th>
            <th>Base</th>
            <th>Floor</th>
          </tr>
        </thead>
        <tbody>
          {Object.entries(coverage).map(([measure, { head, base, floor }]) => (
            <tr key={measure}>
              <td>{measure}</td>
              <td>{percent(head)}</td>
              <td>{base ? percent(base) : "–"}</td>
              <td>{floor}%</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
