import { InputError } from "@veto/core";
import type { Io } from "../../io.ts";
import { plain } from "../../terminal.ts";
import { printJson, printLines } from "../output/lines.ts";
import { type SourceFlags, withSource } from "../source.ts";

export function key(flags: SourceFlags & { all?: boolean; json?: boolean }, io: Io): Promise<number> {
  return withSource(io, flags, async (source) => {
    const keys = await source.keys();
    if (keys.length === 0) throw new InputError("there is no key yet: `veto up` or the first `veto review` makes one");
    // Only a finalizer names a key as the current one, and a store that `veto review` alone has written has none.
    const current = keys.find((candidate) => candidate.current);
    for (const shown of current && !flags.all ? [current] : keys) {
      if (flags.json) printJson(io, shown);
      else printLines(io, [plain(shown.pem.trim())]);
    }
    return 0;
  });
}
