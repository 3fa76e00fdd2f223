import type { Manifest, Sequel } from "@veto/core";
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Api } from "../../data/api.ts";
import { reviewLink } from "../../data/route.ts";
import { useCaller, useLive, useScope } from "../../data/use-live.ts";
import { DraftContext, useDraft } from "./draft.tsx";

/** What has become of the review since it was signed, as far as is known. */
export const SequelContext = createContext<Sequel>({ answers: [] });

/** A sign-off never lifts a rejection, so only an inconclusive review asks. */
export function askedItems({ outcome, signoff }: Manifest): NonNullable<Manifest["signoff"]>["needed"] {
  return outcome === "inconclusive" ? (signoff?.needed ?? []) : [];
}

/** Gives its children the answers that others have given, and this reader's draft. */
export function Asking({
  api,
  manifest,
  children,
}: {
  api: Api;
  manifest: Manifest;
  children: ComponentChildren;
}): VNode {
  const { id } = manifest;
  const asked = [...new Set(askedItems(manifest).map(({ item }) => item))];
  const live = useLive(["sequel", id], (signal) => api.sequel(id, signal), undefined, { enabled: asked.length > 0 });
  const sequel = live.data ?? { answers: [] };
  const [caller, maySign] = [useCaller(api), useScope(api, "signoff")];
  const isOver = sequel.latest !== undefined || sequel.closed === true;
  const open = maySign && !isOver ? asked.filter((item) => !sequel.answers.some((given) => given.item === item)) : [];
  const draft = useDraft([caller?.tenant ?? "", caller?.name ?? "", id], open);
  return (
    <SequelContext.Provider value={sequel}>
      <DraftContext.Provider value={draft}>{children}</DraftContext.Provider>
    </SequelContext.Provider>
  );
}

export function SequelNotice(): VNode | null {
  const { answers, latest, closed } = useContext(SequelContext);
  const names = new Intl.ListFormat("en").format(new Set(answers.map(({ by }) => by)));
  if (!names && !latest && !closed) return null;
  const cause = closed ? "Its pull request is closed." : "A later review of the change has replaced this one.";
  return (
    <p class="advice sequel" role="status">
      <strong>{names ? `Answered by ${names}.` : cause}</strong>{" "}
      {latest && <a href={reviewLink(latest)}>Go to the review that followed</a>}
    </p>
  );
}
