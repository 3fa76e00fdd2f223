import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

/** Long enough for the browser to have begun saving. */
const KEEP_URL_MS = 60_000;

interface Props {
  fileName: string;
  load(): Promise<Blob>;
  children: ComponentChildren;
}

/** A plain link cannot carry the token, so the file is fetched first. */
export function Download({ fileName, load, children }: Props): VNode {
  const [problem, setProblem] = useState("");
  const save = (blob: Blob): void => {
    const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
    setProblem("");
  };
  return (
    <span class="download">
      <button type="button" onClick={() => load().then(save, (error: Error) => setProblem(error.message))}>
        {children}
      </button>
      {problem && <span role="alert">{problem}</span>}
    </span>
  );
}
