import {
  commandLine,
  type Manifest,
  messageBesideWitness,
  named,
  type Receipt,
  type Signoff,
  type SignoffItem,
  signoffCommandFor,
} from "@veto/core";
import type { ComponentChildren, VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Api } from "../../data/api.ts";
import { counted, dateAndTime } from "../../data/format.ts";
import { openReview } from "../../data/route.ts";
import { useScope } from "../../data/use-live.ts";
import { Action } from "../../parts/action.tsx";
import { Card } from "../../parts/card.tsx";
import { PlaceLink } from "../change/place-link.tsx";
import { WitnessFacts } from "../witness.tsx";
import { askedItems, SequelContext } from "./asking.tsx";
import { DraftContext, Tick } from "./draft.tsx";
import { SignoffForm } from "./form.tsx";

interface Props {
  api: Api;
  manifest: Manifest;
}

export function SignoffCards({ api, manifest }: Props): VNode {
  const [asked, given] = [askedItems(manifest), manifest.signoff?.given ?? []];
  return (
    <>
      {asked.length > 0 && (
        <Card title="To sign off" aside={counted(asked.length, "item")}>
          <AskedItems api={api} manifest={manifest} onSigned={openReview} />
        </Card>
      )}
      {given.length > 0 && (
        <Card title="Signed off">
          <GivenItems api={api} manifest={manifest} />
        </Card>
      )}
    </>
  );
}

export function AskedItems({ api, manifest, onSigned }: Props & { onSigned(next: Receipt): void }): VNode {
  const maySign = useScope(api, "signoff");
  const { answers } = useContext(SequelContext);
  const draft = useContext(DraftContext);
  return (
    <>
      <ul class="items">
        {askedItems(manifest).map((item, index) => {
          const answer = answers.find((given) => given.item === item.item);
          return (
            <Item key={index} item={item}>
              {answer ? <Answer answer={answer} /> : <Tick item={item} />}
              {!answer && maySign === false && <pre>{commandLine(signoffCommandFor(item), manifest.id)}</pre>}
            </Item>
          );
        })}
      </ul>
      {draft && <SignoffForm api={api} manifest={manifest} draft={draft} onSigned={onSigned} />}
      {maySign === false && (
        <p class="advice">
          To sign off here, sign in with your forge, or with a token that has the <code>signoff</code> scope.
        </p>
      )}
    </>
  );
}

function GivenItems({ api, manifest: { id, signoff } }: Props): VNode {
  const maySign = useScope(api, "signoff");
  return (
    <ul class="items">
      {signoff?.given.map((item, index) => (
        <Item key={index} item={item}>
          <Answer answer={item} />
          {maySign && (
            <Action
              run={() => api.withdraw(id, [item.item]).then(openReview)}
              label={`Withdraw the sign-off of ${item.name}`}
            >
              Withdraw
            </Action>
          )}
        </Item>
      ))}
    </ul>
  );
}

function Answer({ answer: { by, why, at } }: { answer: Signoff }): VNode {
  return (
    <p class="advice verbatim">
      <strong>{by}</strong> {why} <span class="quiet">{dateAndTime(at)}</span>
    </p>
  );
}

function Item({ item, children }: { item: SignoffItem; children: ComponentChildren }): VNode {
  return (
    <li>
      <p>
        <b>{item.name}</b> <code>{item.kind}</code> <PlaceLink place={item} />
      </p>
      <p class="verbatim">{messageBesideWitness(item)}</p>
      {item.files && item.files.length > 1 && <p class="quiet">It covers {named(item.files)}.</p>}
      {item.witness && <WitnessFacts witness={item.witness} />}
      {item.excerpt && <Excerpt text={item.excerpt} />}
      {children}
    </li>
  );
}

const SIGNS = new Map([
  ["+", "added"],
  ["-", "removed"],
]);

function Excerpt({ text }: { text: string }): VNode {
  return (
    <pre class="excerpt">
      {text.split(/(?<=\n)/).map((line, index) => (
        <span key={index} class={SIGNS.get(line.charAt(0))}>
          {line}
        </span>
      ))}
    </pre>
  );
}
