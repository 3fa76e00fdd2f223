import { type Manifest, TEST_STEP } from "@veto/core";
import type { VNode } from "preact";
import { duration } from "../data/format.ts";
import { sideLabel, stageLabel } from "../data/words.ts";
import { Card } from "../parts/card.tsx";
import { Fact } from "../parts/fact.tsx";

/** The runs that Veto adds to the policy's own. */
const PURPOSES = new Map([
  ["rerun", "a failed test again"],
  ["contract", "the base's tests on the new code"],
  ["pin", "with the pinned files from the base"],
  ["prove", "the new tests on the old code"],
  ["canary", "with a test that must fail"],
  ["probe", "to see which changed blocks run"],
  ["undo", "with an edit undone"],
  ["record", "to note the calls that tests make"],
  ["audit", "to check a reused result"],
  ["mutant", "with one mutant"],
]);

export function Steps({ manifest: { run, policy } }: { manifest: Manifest }): VNode | null {
  const { commands = [], stage_ms = {}, reused = [] } = run;
  const stages = Object.entries(stage_ms);
  if (commands.length === 0 && stages.length < 2) return null;
  const longestMs = Math.max(1, ...commands.map(({ duration_ms }) => duration_ms));
  const stated = Object.entries({ bootstrap: policy?.bootstrap, ...policy?.steps, [TEST_STEP]: policy?.test });
  return (
    <Card title="Steps" aside={duration(Date.parse(run.finished_at) - Date.parse(run.started_at))}>
      <p class="quiet">{stages.map(([stage, ms]) => `${stageLabel(stage)} ${duration(ms)}`).join(" · ")}</p>
      {reused.length > 0 && <p>Taken from an earlier run that read the same files: {reused.join(", ")}.</p>}
      {commands.length > 0 && (
        <table class="steps">
          <thead>
            <tr>
              <th>Step</th>
              <th>On</th>
              <th>Exit</th>
              <th>Took</th>
            </tr>
          </thead>
          <tbody>
            {commands.map(({ step, side, exit_code, duration_ms }, index) => (
              <tr key={index}>
                <td>
                  {step === "tests" ? TEST_STEP : step} <span class="quiet">{PURPOSES.get(step)}</span>
                </td>
                <td>{sideLabel(side)}</td>
                <td>{exit_code ?? "killed"}</td>
                <td>
                  {duration(duration_ms)}
                  <span class="meter" style={{ width: `${(100 * duration_ms) / longestMs}%` }} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {stated.some(([, step]) => step?.run) && (
        <details>
          <summary>The commands</summary>
          <dl class="facts named">
            {stated.map(([name, step]) => (
              <Fact key={name} name={name}>
                {step?.run && <pre>{step.run}</pre>}
              </Fact>
            ))}
          </dl>
        </details>
      )}
    </Card>
  );
}
