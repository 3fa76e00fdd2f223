import { isDeepStrictEqual } from "node:util";
import { z } from "zod";

const packageSchema = z.looseObject({ scripts: z.record(z.string(), z.unknown()).catch({}) });
type Package = z.infer<typeof packageSchema>;

/** Which test scripts, and which of `fields`, differ between two versions of a package.json. */
export function changedInPackage(before: string, after: string, command: string, fields: string[]): string[] {
  const [base, head] = [parsePackage(before), parsePackage(after)];
  const scripts = new Set([...testScripts(base, command), ...testScripts(head, command)]);
  return [
    ...[...scripts].filter((name) => !isDeepStrictEqual(base.scripts[name], head.scripts[name])).map(inScripts),
    ...fields.filter((name) => !isDeepStrictEqual(base[name], head[name])),
  ];
}

const inScripts = (name: string): string => `scripts.${name}`;

/** A file that no package manager could read has no scripts. */
function parsePackage(text: string): Package {
  try {
    return packageSchema.parse(JSON.parse(text));
  } catch {
    return { scripts: {} };
  }
}

/** Those named for tests, and those that the test command reaches, such as `unit` in `"test": "npm run unit"`. */
function testScripts({ scripts }: Package, command: string): string[] {
  const reached = new Set(scriptsCalledBy(command));
  for (const name of reached) {
    for (const called of scriptsCalledBy(String(scripts[name] ?? ""))) reached.add(called);
  }
  return Object.keys(scripts).filter((name) => reached.has(name) || /(?<!la)test/i.test(name));
}

function scriptsCalledBy(command: string): string[] {
  return command
    .split(/[;&|\n]/)
    .flatMap((step) => /\b(?:npm|pnpm|yarn|run-[sp]|node(?= --run))\b(.*)/.exec(step)?.[1]?.match(/[\w:.-]+/g) ?? [])
    .flatMap((name) => [name, `pre${name}`, `post${name}`]);
}
