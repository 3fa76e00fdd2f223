import { existsSync, readdirSync, readFileSync } from "node:fs";
import { FOLDER } from "../guest/protocol.ts";
import { toCommonJs } from "./transpile.ts";

const bundles = new Map<string, Promise<string>>();

/** The build copies the folder next to the bundle's chunks. */
function guestFile(path: string): URL {
  const bundled = new URL(`guest/${path}`, import.meta.url);
  return existsSync(bundled) ? bundled : new URL(`../guest/${path}`, import.meta.url);
}

export function pythonGuest(): Map<string, string> {
  const names = readdirSync(guestFile("python")).filter((name) => name.endsWith(".py"));
  return new Map(names.map((name) => [`${FOLDER}/${name}`, readFileSync(guestFile(`python/${name}`), "utf8")]));
}

/** The body of a function that returns the exports of a module in `guest/node`. Node's own modules come from `require`. */
export function nodeGuest(entry: "record" | "replay"): Promise<string> {
  const bundle = bundles.get(entry) ?? bundled(`./${entry}.ts`);
  bundles.set(entry, bundle);
  return bundle;
}

async function bundled(entry: string): Promise<string> {
  const names = new Set([entry]);
  const parts: string[] = [];
  for (const name of names) {
    const text = readFileSync(guestFile(`node/${name}`), "utf8");
    const code = await toCommonJs({ path: name, text }, { keepsDynamicImport: true });
    for (const [, imported = ""] of code.matchAll(/require\('(\.[^']+)'\)/g)) names.add(imported);
    parts.push(`${JSON.stringify(name)}: (exports, require) => {${code}\n}`);
  }
  return `const modules = {${parts.join(",")}}, loaded = {};
function load(name) {
  if (!modules[name]) return require(name);
  if (!loaded[name]) modules[name]((loaded[name] = {}), load);
  return loaded[name];
}
return load(${JSON.stringify(entry)});`;
}
