import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { orUndefined, textOf } from "../if-present.ts";
import { withoutCredentials } from "./network.ts";

const KEPT = /^(source\/[^/]+\/(replace-with|registry|directory|local-registry)|registries\/[^/]+\/index|http\/proxy)$/;

/** The mirrors and registries of Cargo's settings, without their tokens. */
export function cargoSettings(env: NodeJS.ProcessEnv, home: string): string | undefined {
  const folder = env.CARGO_HOME || join(home, ".cargo");
  const text = textOf(join(folder, "config")) || textOf(join(folder, "config.toml"));
  const settings = keptOf(
    orUndefined(() => parse(text.replace(/^\uFEFF/, ""))),
    [],
  );
  return settings && stringify(settings);
}

function keptOf(value: unknown, path: string[]): object | string | undefined {
  if (typeof value === "string") return KEPT.test(path.join("/")) ? withoutCredentials(value) : undefined;
  const entries = Object.entries(Object(value)).flatMap(([key, inner]) => {
    const kept = keptOf(inner, [...path, key]);
    return kept === undefined ? [] : [[key, kept]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
