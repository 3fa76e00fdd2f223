import type { FindingTask, Reproduction } from "@veto/core";
import type { VNode } from "preact";
import { counted } from "../data/format.ts";
import { Card } from "../parts/card.tsx";
import { Fact } from "../parts/fact.tsx";

interface Props {
  finding: FindingTask["finding"];
  reproduction: Reproduction | undefined;
}

export function Finding({ finding, reproduction }: Props): VNode {
  const command = reproduction?.command ?? finding.reproduce;
  return (
    <Card title="Finding" aside={`${finding.confidence} confidence`}>
      <dl class="facts">
        <Fact name="Command">{command && <pre>{command}</pre>}</Fact>
        <Fact name="Symptom">{finding.symptom && <pre>{finding.symptom}</pre>}</Fact>
        <Fact name="Reproduced">
          {reproduction && `in ${reproduction.reproduced} of ${counted(reproduction.runs, "run")}`}
        </Fact>
      </dl>
      {finding.evidence?.map((text, index) => (
        <pre key={index}>{text}</pre>
      ))}
    </Card>
  );
}
