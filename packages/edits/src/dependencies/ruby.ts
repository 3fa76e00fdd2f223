import { withoutCommentLines } from "../meaning.ts";
import { addressesIn, type Dependency, type Manifest } from "./manifest.ts";

const GEM = /^\s*gem\s+["']([\w.-]+)["']((?:,\s*(?:\w+:\s*)?(?:"[^"#]*"|'[^']*'|:\w+|true|false|\[[:\w, ]*\]))*)$/;
const FOR_DEVELOPERS = /\bgroups?:?\s*\[?(\s*:(development|test),?)+\]?\s*(do|,|$)/;

/** It is a program, so only its plain declarations are read. Any other edit is one of code. */
export function readGemfile(text: string): Manifest {
  const dependencies: Dependency[] = [];
  const rest: string[] = [];
  let isForDevelopers = false;
  for (const line of withoutCommentLines(text).split("\n")) {
    const [, name, options = ""] = GEM.exec(line) ?? [];
    const source = /\b(?:git|github|source):\s*["']([^"']+)/.exec(options)?.[1];
    if (name) dependencies.push({ name, isRuntime: !isForDevelopers && !FOR_DEVELOPERS.test(options), source });
    else if (!/^ruby ["'][\d.]+["']$/.test(line)) rest.push(line);
    if (/^(group|end)\b/.test(line)) isForDevelopers = FOR_DEVELOPERS.test(line);
  }
  return { dependencies, registries: rest.flatMap(addressesIn), rest };
}
