import { clipped, counted, type Manifest, meaningOf } from "@veto/core";
import type { Status } from "../contract.ts";

/** GitHub refuses a longer description. */
const DESCRIPTION_CHARS = 140;

interface Answer {
  state: Status["state"];
  icon: string;
  title: string;
  meaning: string;
}

const PENDING: Answer = { state: "pending", icon: "…", title: "reviewing", meaning: "The review is under way." };

export function answerOf(manifest: Manifest | undefined): Answer {
  if (!manifest) return PENDING;
  const { outcome, reasons, signoff } = manifest;
  if (outcome === "approved" || outcome === "passed") {
    return { state: "success", icon: "✓", title: outcome, meaning: meaningOf(manifest) };
  }
  if (outcome === "rejected") {
    return { state: "failure", icon: "✗", title: outcome, meaning: "The change must not be merged as it is." };
  }
  if (signoff?.needed.length && reasons.every(({ code }) => code === "signoff_required")) {
    const meaning = `A person must read ${counted(signoff.needed.length, "item", "items")}.`;
    return { state: "pending", icon: "?", title: "needs sign-off", meaning };
  }
  const meaning = "The change could not be judged, and it is not to blame.";
  return { state: "error", icon: "?", title: outcome, meaning };
}

/** It holds only Veto's own words. `hold` is why a pass is not yet a success. */
export function statusOf(manifest: Manifest | undefined, url: string | undefined, hold?: string): Status {
  const { state, title } = answerOf(manifest);
  if (state === "success" && hold) return { state: "pending", url, description: `${title}, but ${hold}` };
  const codes = new Set(manifest?.reasons.map(({ code }) => code));
  const causes = state === "pending" ? "" : [...codes].join(", ");
  return { state, url, description: clipped(causes ? `${title}: ${causes}` : title, DESCRIPTION_CHARS) };
}
