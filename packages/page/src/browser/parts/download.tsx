import type { ComponentChildren, VNode } from "preact";
import { isAbsent } from "../data/api.ts";
import { Action } from "./action.tsx";

/** Long enough for the browser to have begun saving. */
const KEEP_URL_MS = 60_000;

interface Props {
  fileName: string;
  load(): Promise<Blob>;
  children: ComponentChildren;
}

/** A plain link cannot carry the token, so the file is fetched first. */
export function Download({ fileName, load, children }: Props): VNode {
  async function save(): Promise<void> {
    const blob = await load().catch((error: Error) => {
      throw isAbsent(error) ? new Error("This file is no longer kept.") : error;
    });
    const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
  }
  return <Action run={save}>{children}</Action>;
}
