import type { Strength } from "@veto/core";
import type { VNode } from "preact";
import { Card } from "../parts/card.tsx";
import { PlaceLink } from "./change/place-link.tsx";

export function Mutants({ strength: { mutants, caught, left, survivors } }: { strength: Strength }): VNode {
  return (
    <Card title="Mutants" aside={`${caught} of ${mutants} caught${left > 0 ? `, and ${left} more not tried` : ""}`}>
      <ul class="items">
        {survivors.map((survivor, index) => (
          <li key={index}>
            <p>
              <PlaceLink place={survivor} /> <Survival {...survivor} />
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Survival({ from, to }: { from: string; to: string }): VNode {
  return (
    <>
      No test fails if <code class="verbatim">{from}</code>{" "}
      {to.trim() ? (
        <>
          becomes <code class="verbatim">{to}</code>
        </>
      ) : (
        "is removed"
      )}
      .
    </>
  );
}
