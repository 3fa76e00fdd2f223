import { placeOf, type Strength } from "@veto/core";
import type { VNode } from "preact";
import { Card } from "../parts/card.tsx";

export function Mutants({ strength: { mutants, caught, survivors } }: { strength: Strength }): VNode {
  return (
    <Card title="Mutants" aside={`${caught} of ${mutants} caught`}>
      <ul class="items named">
        {survivors.map((survivor, index) => (
          <li key={index}>
            <b>{placeOf(survivor)}</b> No test fails if <code>{survivor.from}</code> becomes <code>{survivor.to}</code>
          </li>
        ))}
      </ul>
    </Card>
  );
}
