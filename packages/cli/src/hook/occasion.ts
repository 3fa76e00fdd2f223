import { InputError, parseJson, validate } from "@veto/core";
import { z } from "zod";

/** Who called the hook, as its standard input tells. */
export type Occasion =
  | { by: "git"; pushed: { head: string; branch: string }[] }
  /** With `isRepeat` the agent is still at work only because a hook blocked it. */
  | { by: "agent"; isRepeat: boolean; cwd?: string | undefined }
  | { by: "person" };

const stopSchema = z.object({ stop_hook_active: z.boolean().nullish(), cwd: z.string().min(1).optional() });
/** The local ref, which can hold spaces, its commit, the remote's ref and its commit. */
const PUSHED = /^.+ ([0-9a-f]{40,64}) (\S+) [0-9a-f]{40,64}$/;
const BRANCHES = "refs/heads/";

/** git gives a pre-push hook the remote as its arguments, and no line if there is nothing to push. */
export function readOccasion(input: string, hasRemote: boolean): Occasion {
  const text = input.trim();
  if (text.startsWith("{")) {
    const { stop_hook_active, cwd } = validate(stopSchema, parseJson(text, "the hook's input"), "the hook's input");
    return { by: "agent", isRepeat: stop_hook_active === true, cwd };
  }
  if (text === "") return hasRemote ? { by: "git", pushed: [] } : { by: "person" };
  const pushed = text.split(/\s*\n\s*/).flatMap((line) => {
    const [, head, ref] = PUSHED.exec(line) ?? [];
    if (!head || !ref)
      throw new InputError("the hook's input is neither an agent's JSON nor the lines of git's pre-push");
    const isDeletion = /^0+$/.test(head);
    return isDeletion || !ref.startsWith(BRANCHES) ? [] : [{ head, branch: ref.slice(BRANCHES.length) }];
  });
  return { by: "git", pushed };
}
