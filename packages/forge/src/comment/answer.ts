import { clipped, counted, type Manifest } from "@veto/core";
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
  if (outcome === "approved") {
    return { state: "success", icon: "✓", title: outcome, meaning: "The reviewer approves, and every check passes." };
  }
  if (outcome === "passed") return { state: "success", icon: "✓", title: outcome, meaning: "Every check passes." };
  if (outcome === "rejected") {
    return { state: "failure", icon: "✗", title: outcome, meaning: "The change must not be merged as it is." };
  }
  if (signoff?.needed.length && reasons.every(({ code }) => code === "signoff_required")) {
    const meaning = `A maintainer must read ${counted(signoff.needed.length, "item", "items")}.`;
    return { state: "error", icon: "?", title: "needs sign-off", meaning };
  }
  const meaning = "The change could not be judged, and it is not to blame.";
  return { state: "error", icon: "?", title: outcome, meaning };
}

/** It holds only Veto's own words. */
export function statusOf(manifest: Manifest | undefined, url: string | undefined): Status {
  const { state, title } = answerOf(manifest);
  const codes = [...new Set(manifest?.reasons.map(({ code }) => code))].join(", ");
  return { state, url, description: clipped(codes ? `${title}: ${codes}` : title, DESCRIPTION_CHARS) };
}
