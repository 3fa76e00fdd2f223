import { type CoverageSummary, flakeSideOf, lineRanges, type NamedTests, placeOf, type TestSummary } from "@veto/core";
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

export function Tests({ tests, step }: { tests: TestSummary; step?: string }): VNode {
  const shares = [
    { name: "passed", tone: "approved", value: tests.passed },
    { name: "failed", tone: "rejected", value: tests.failed },
    { name: "skipped", tone: "cancelled", value: tests.skipped },
  ].filter(({ value }) => value > 0);
  const tally = shares.map(({ name, value }) => `${count(value)} ${name}`).join(" · ");
  return (
    <Card title={step ? `Tests of ${step}` : "Tests"} aside={tally || "none ran"}>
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
      {tests.first.map((test, index) => (
        <li key={index}>
          <p>
            <b>{test.name}</b>{" "}
            <span class="quiet">{[placeOf(test) || test.suite, flakeSideOf(test)].filter(Boolean).join(" · ")}</span>
          </p>
          {test.message && !test.excerpt?.includes(test.message) && <pre>{test.message}</pre>}
          {test.excerpt && <pre>{test.excerpt}</pre>}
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
      {coverage.changed_lines?.uncovered?.map(({ file, lines }) => (
        <p key={file} class="verbatim">
          Not covered: <code>{`${file}:${lineRanges(lines)}`}</code>
        </p>
      ))}
    </Card>
  );
}
