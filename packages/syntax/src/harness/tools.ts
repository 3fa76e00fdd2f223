import { parse as parseToml } from "smol-toml";
import type { Part, Tool } from "./harness.ts";

export const tool = (runBy: RegExp, files: string[], parts: Part[] = []): Tool => ({
  runBy,
  isRunner: false,
  files,
  parts,
});
export const runner = (runBy: RegExp, files: string[], parts: Part[] = []): Tool => ({
  runBy,
  isRunner: true,
  files,
  parts,
});

export const settings = (files: RegExp, pick: Part["pick"]): Part => ({ files, name: "the runner's settings", pick });

/** Picks TOML tables or keys by their dotted paths. */
export function tables(...paths: string[]): (text: string) => unknown {
  return (text) => {
    try {
      const document: unknown = parseToml(text, { integersAsBigInt: "asNeeded" });
      return paths.map((path) => path.split(".").reduce((table, key) => Object(table)[key], document));
    } catch {
      return text;
    }
  };
}

export function matching(pattern: RegExp): (text: string) => string {
  return (text) => withoutLayout([...text.matchAll(pattern)].map(([match]) => match).join("\n"));
}

export function withoutLayout(text: string): string {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !/^(#|\/\/)/.test(line))
    .join("\n");
}
