import { placeOf } from "@veto/core";
import { createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";

export interface Place {
  file?: string;
  line?: number;
}

/** The files of the diff, once it is loaded, and how to bring a place in it into view. */
export const Places = createContext<{ paths?: ReadonlySet<string>; show?(place: Place): void }>({});

/** A file and line, which leads into the diff if the change touches that file. */
export function PlaceLink({ place, text = placeOf(place) }: { place: Place; text?: string }): VNode {
  const { paths, show } = useContext(Places);
  const { file, line } = place;
  if (!file || !paths?.has(file)) return <span class="quiet">{text}</span>;
  return (
    <button type="button" class="link" title="Show in the diff" onClick={() => show?.({ file, line })}>
      {text}
    </button>
  );
}
