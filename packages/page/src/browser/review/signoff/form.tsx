import type { Manifest, Receipt } from "@veto/core";
import type { TargetedKeyboardEvent, VNode } from "preact";
import type { Api } from "../../data/api.ts";
import { counted } from "../../data/format.ts";
import { isSecondClick, useRequest } from "../../parts/action.tsx";
import { askedItems } from "./asking.tsx";
import type { Draft } from "./draft.tsx";

interface Props {
  api: Api;
  manifest: Manifest;
  draft: Draft;
  /** Is given the review that follows. */
  onSigned(next: Receipt): void;
}

export function SignoffForm({ api, manifest, draft, onSigned }: Props): VNode | null {
  const { open, ticked, why } = draft;
  const { start, isPending, error } = useRequest(async () => {
    const { ticked, why } = draft.latest();
    if (ticked.length === 0) throw new Error("Tick the items that you sign off.");
    if (!why.trim()) throw new Error("Say why the change is intended.");
    const isAll = askedItems(manifest).every(({ item }) => ticked.includes(item));
    const next = await api.signOff(manifest.id, isAll ? { why } : { why, items: ticked });
    draft.discard();
    onSigned(next);
  });
  if (open.length === 0) return why.trim() && !isPending ? <Unsent why={why} /> : null;

  function sendOnControlEnter(event: TargetedKeyboardEvent<HTMLElement>): void {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) start();
  }

  return (
    <div class="signoff">
      <label class="field">
        Why it is intended
        <textarea
          rows={2}
          maxLength={2000}
          value={why}
          onInput={({ currentTarget }) => draft.change({ why: currentTarget.value })}
          onKeyDown={sendOnControlEnter}
        />
      </label>
      {error && (
        <p class="notice" role="alert">
          {error.message}
        </p>
      )}
      <p class="chips">
        <button
          type="button"
          class="primary"
          aria-disabled={isPending}
          onClick={(event) => isSecondClick(event) || start()}
        >
          Sign off {ticked.length} of {counted(open.length, "item")}
        </button>
        {open.length > 1 && (
          <button type="button" onClick={() => draft.change({ ticked: open })}>
            Tick all
          </button>
        )}
        <span class="quiet">Veto then reviews the same commits again.</span>
      </p>
    </div>
  );
}

/** What a maintainer had typed when another answered first. */
function Unsent({ why }: { why: string }): VNode {
  return (
    <div class="signoff">
      <p class="quiet">This review no longer waits for you, so your reason was not recorded. Here it is, to copy:</p>
      <pre>{why}</pre>
    </div>
  );
}
