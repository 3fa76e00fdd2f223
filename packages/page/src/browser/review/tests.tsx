import { type CoverageSummary, flakeSideOf, lineRanges, type NamedTests, type TestSummary } from "@veto/core";
import type { VNode } from "preact";
import { count, counted } from "../data/format.ts";
import { Card } from "../parts/card.tsx";
import { PlaceLink } from "./change/place-link.tsx";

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
  const reused = tests.reused ? ` · ${count(tests.reused)} of them reused` : "";
  return (
    <Card title={step ? `Tests of ${step}` : "Tests"} aside={(tally || "none ran") + reused}>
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
            <b>{test.name}</b> {test.file ? <PlaceLink place={test} /> : <span class="quiet">{test.suite}</span>}{" "}
            <span class="quiet">{flakeSideOf(test)}</span>
          </p>
          <Failure {...test} />
        </li>
      ))}
      {unnamed > 0 && <li class="quiet">And {counted(unnamed, "more test")}: download test_results for all.</li>}
    </ul>
  );
}

/** A message is often the start of the excerpt, squeezed into one line. */
export function Failure({ message, excerpt }: { message?: string; excerpt?: string }): VNode {
  const squeezed = (text: string): string => text.replace(/[\s…]+/g, "");
  return (
    <>
      {message && !squeezed(excerpt ?? "").includes(squeezed(message)) && <pre>{message}</pre>}
      {excerpt && <pre>{excerpt}</pre>}
    </>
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
          Not covered: <PlaceLink place={{ file, line: lines[0] }} text={`${file}:${lineRanges(lines)}`} />
        </p>
      ))}
    </Card>
  );
}
