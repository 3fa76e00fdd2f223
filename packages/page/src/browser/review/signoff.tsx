import { commandLine, type Manifest, placeOf, type SignoffItem, signoffCommandFor } from "@veto/core";
import type { ComponentChildren, VNode } from "preact";
import { dateAndTime } from "../data/format.ts";
import { Card } from "../parts/card.tsx";

export function Signoff({ manifest: { id, signoff } }: { manifest: Manifest }): VNode {
  const { needed = [], given = [] } = signoff ?? {};
  return (
    <>
      {needed.length > 0 && (
        <Card title="To sign off">
          <ul class="items">
            {needed.map((item, index) => (
              <Item key={index} item={item}>
                <code>{commandLine(signoffCommandFor(item), id)}</code>
              </Item>
            ))}
          </ul>
        </Card>
      )}
      {given.length > 0 && (
        <Card title="Signed off">
          <ul class="items">
            {given.map((item, index) => (
              <Item key={index} item={item}>
                <strong>{item.by}</strong> {item.why} <span class="quiet">{dateAndTime(item.at)}</span>
              </Item>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

function Item({ item, children }: { item: SignoffItem; children: ComponentChildren }): VNode {
  return (
    <li>
      <p>
        <b>{item.name}</b> <code>{item.kind}</code> <span class="quiet">{placeOf(item)}</span>
      </p>
      <p class="verbatim">{item.message}</p>
      {item.excerpt && <pre>{item.excerpt}</pre>}
      <p class="advice verbatim">{children}</p>
    </li>
  );
}
