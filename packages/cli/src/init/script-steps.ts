type Scripts = Record<string, string>;

const MAX_STEPS = 200;
const STEP = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^&;]|(?<!&)&(?!&))+/g;
const CALL =
  /^(?:(?:nyc|c8)(?: --?\S+)* )?(?:npm|pnpm|yarn|node --run)(?: run(?:-script)?| -s| --silent)* ([\w:.-]+)(?: -s| --silent)?(?: --(?= |$))?(.*)$/;
const CALLS = /^(?:run-[sp]|npm-run-all)((?: [\w:.*-]+)+)$/;

/** The commands that `npm test` comes to, in order, with the scripts that it calls written out. */
export function stepsOfTest(scripts: Scripts): string[] {
  let calls = 0;
  const ofScript = (name: string, extra: string): string[] => {
    // Scripts can call each other in a ring.
    if (++calls > MAX_STEPS) return [];
    const commands = [scripts[`pre${name}`], scripts[name] && scripts[name] + extra, scripts[`post${name}`]];
    return commands.flatMap((command) => command?.match(STEP) ?? []).flatMap((step) => ofStep(step.trim()));
  };
  const ofStep = (step: string): string[] => {
    const [, name = "", extra = ""] = CALL.exec(step) ?? [];
    if (Object.hasOwn(scripts, name)) return ofScript(name, extra);
    const patterns = CALLS.exec(step)?.[1]?.trim().split(" ");
    if (!patterns) return step === "" ? [] : [step];
    return patterns.flatMap((pattern) => namesLike(pattern, scripts)).flatMap((called) => ofScript(called, ""));
  };
  return ofScript("test", "");
}

function namesLike(pattern: string, scripts: Scripts): string[] {
  const prefix = pattern.replace(/\*+$/, "");
  return Object.keys(scripts).filter((name) => (prefix === pattern ? name === pattern : name.startsWith(prefix)));
}
