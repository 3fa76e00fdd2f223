import type { SignoffItem } from "@veto/core";
import { createContext, type VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { z } from "zod";
import { unlessBlocked } from "../../data/storage.ts";

const writtenSchema = z.object({ ticked: z.array(z.string()), why: z.string() });
type Written = z.infer<typeof writtenSchema>;
const BLANK: Written = { ticked: [], why: "" };

/** A sign-off that has yet to be sent: the digests of the items that are ticked, on the card or in the diff, and the reason. */
export interface Draft extends Written {
  /** The items that this reader could still sign off. */
  open: string[];
  /** With the keys that were pressed since the last render. */
  latest(): Written;
  change(edit: Partial<Written>): void;
  discard(): void;
}

export const DraftContext = createContext<Draft | null>(null);

/** Where the browser blocks its storage, a draft still outlasts its view. */
const inMemory = new Map<string, Written>();

function load(key: string): Written {
  const stored = (): Written => writtenSchema.parse(JSON.parse(sessionStorage.getItem(key) ?? ""));
  return inMemory.get(key) ?? unlessBlocked(stored) ?? BLANK;
}

/** It stays in the tab, through Back and a reload. `owner` names the reader and the review. */
export function useDraft(owner: string[], open: string[]): Draft {
  const key = `veto.draft.v1 ${JSON.stringify(owner)}`;
  const [, setEdits] = useState(0);
  function latest(): Written {
    const { ticked, why } = load(key);
    return { ticked: ticked.filter((item) => open.includes(item)), why };
  }
  return {
    ...latest(),
    open,
    latest,
    change(edit) {
      const written = { ...load(key), ...edit };
      inMemory.set(key, written);
      unlessBlocked(() => sessionStorage.setItem(key, JSON.stringify(written)));
      setEdits((count) => count + 1);
    },
    discard() {
      inMemory.delete(key);
      unlessBlocked(() => sessionStorage.removeItem(key));
      setEdits((count) => count + 1);
    },
  };
}

export function Tick({ item: { item, name } }: { item: SignoffItem }): VNode | null {
  const draft = useContext(DraftContext);
  if (!draft?.open.includes(item)) return null;
  const others = (): string[] => draft.latest().ticked.filter((other) => other !== item);
  return (
    <label class="tick">
      <input
        type="checkbox"
        aria-label={`This change is intended: ${name}`}
        checked={draft.ticked.includes(item)}
        onChange={({ currentTarget }) =>
          draft.change({ ticked: currentTarget.checked ? [...others(), item] : others() })
        }
      />
      This change is intended
    </label>
  );
}
