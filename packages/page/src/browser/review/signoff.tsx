import { useMutation } from "@tanstack/preact-query";
import { commandLine, type Manifest, type SignoffItem, signoffCommandFor } from "@veto/core";
import { type ComponentChildren, createContext, type TargetedSubmitEvent, type VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Api } from "../data/api.ts";
import { counted, dateAndTime } from "../data/format.ts";
import { reviewLink } from "../data/route.ts";
import { useScope } from "../data/use-live.ts";
import { Card } from "../parts/card.tsx";
import { PlaceLink } from "./change/place-link.tsx";

/** The digests of the items that the reader has ticked, here or in the diff. Null for one who may not sign off. */
const Ticks = createContext<{ ticked: string[]; setTicked(items: string[]): void } | null>(null);

export function SignoffTicks({ api, children }: { api: Api; children: ComponentChildren }): VNode {
  const [ticked, setTicked] = useState<string[]>([]);
  const maySign = useScope(api, "signoff");
  return <Ticks.Provider value={maySign ? { ticked, setTicked } : null}>{children}</Ticks.Provider>;
}

export function Tick({ item: { item, name } }: { item: SignoffItem }): VNode | null {
  const ticks = useContext(Ticks);
  if (!ticks) return null;
  const others = ticks.ticked.filter((other) => other !== item);
  return (
    <label class="tick">
      <input
        type="checkbox"
        aria-label={`This change is intended: ${name}`}
        checked={ticks.ticked.includes(item)}
        onChange={({ currentTarget }) => ticks.setTicked(currentTarget.checked ? [...others, item] : others)}
      />
      This change is intended
    </label>
  );
}

export function Signoff({ api, manifest: { id, outcome, signoff } }: { api: Api; manifest: Manifest }): VNode {
  const { needed = [], given = [] } = signoff ?? {};
  const maySign = useScope(api, "signoff");
  return (
    <>
      {needed.length > 0 && outcome === "inconclusive" && (
        <Card title="To sign off" aside={counted(needed.length, "item")}>
          <ul class="items">
            {needed.map((item, index) => (
              <Item key={index} item={item}>
                <Tick item={item} />
                {maySign === false && <pre>{commandLine(signoffCommandFor(item), id)}</pre>}
              </Item>
            ))}
          </ul>
          <Form api={api} id={id} open={[...new Set(needed.map(({ item }) => item))]} />
          {maySign === false && (
            <p class="advice">
              To sign off here, sign in with a token that has the <code>signoff</code> scope.
            </p>
          )}
        </Card>
      )}
      {given.length > 0 && (
        <Card title="Signed off">
          <ul class="items">
            {given.map((item, index) => (
              <Item key={index} item={item}>
                <p class="advice verbatim">
                  <strong>{item.by}</strong> {item.why} <span class="quiet">{dateAndTime(item.at)}</span>
                </p>
              </Item>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

function Form({ api, id, open }: { api: Api; id: string; open: string[] }): VNode | null {
  const ticks = useContext(Ticks);
  const { mutate, isPending, error } = useMutation({
    async mutationFn({ why, items }: { why: string; items: string[] }) {
      if (items.length === 0) throw new Error("Tick the items that you sign off.");
      if (!why.trim()) throw new Error("Say why the change is intended.");
      const again = await api.signOff(id, items.length === open.length ? { why } : { why, items });
      location.assign(reviewLink(again.id));
    },
  });
  if (!ticks) return null;
  const { ticked, setTicked } = ticks;

  function submit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (!isPending) mutate({ why: String(new FormData(event.currentTarget).get("why")), items: ticked });
  }

  return (
    <form class="signoff" onSubmit={submit}>
      <label class="field">
        Why it is intended
        <textarea name="why" rows={2} maxLength={2000} />
      </label>
      {error && (
        <p class="notice" role="alert">
          {error.message}
        </p>
      )}
      <p class="chips">
        <button type="submit" class="primary" aria-disabled={isPending}>
          Sign off {ticked.length} of {counted(open.length, "item")}
        </button>
        {open.length > 1 && (
          <button type="button" onClick={() => setTicked(open)}>
            Tick all
          </button>
        )}
        <span class="quiet">A sign-off cannot be withdrawn. Veto then reviews the same commits again.</span>
      </p>
    </form>
  );
}

function Item({ item, children }: { item: SignoffItem; children: ComponentChildren }): VNode {
  return (
    <li>
      <p>
        <b>{item.name}</b> <code>{item.kind}</code> <PlaceLink place={item} />
      </p>
      <p class="verbatim">{item.message}</p>
      {item.excerpt && <pre>{item.excerpt}</pre>}
      {children}
    </li>
  );
}
