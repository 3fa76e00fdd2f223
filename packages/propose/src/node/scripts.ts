import { quoted } from "../shell.ts";

export interface ScriptCall {
  script: string;
  /** What the script is given, as shell words. */
  args?: string;
  /** Leaves out its `pre` and `post` scripts. */
  withoutHooks?: boolean;
  ifPresent?: boolean;
}

/** Writes the command that runs one of a package's scripts. */
export type CallScript = (call: ScriptCall) => string;

export const words = (...parts: (string | false | undefined)[]): string =>
  parts.flatMap((part) => (part ? part.trim() || [] : [])).join(" ");

export const withNpm: CallScript = ({ script, args = "", withoutHooks, ifPresent }) =>
  words(
    script === "test" ? "npm test" : `npm run ${quoted(script)}`,
    ifPresent && "--if-present",
    withoutHooks && "--ignore-scripts",
    args.trim() && `-- ${args.trim()}`,
  );

export const withPnpm: CallScript = ({ script, args, withoutHooks, ifPresent }) =>
  words(
    "pnpm",
    withoutHooks && "--config.enable-pre-post-scripts=false",
    "run",
    ifPresent && "--if-present",
    quoted(script),
    args,
  );

/** Yarn and Bun have neither option, so npm stands in for those calls. */
const withPlain =
  (manager: string): CallScript =>
  (call) =>
    call.withoutHooks || call.ifPresent ? withNpm(call) : words(manager, "run", quoted(call.script), call.args);

export const [withYarn, withBun] = [withPlain("yarn"), withPlain("bun")];
