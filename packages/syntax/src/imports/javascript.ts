import { posix } from "node:path";
import { type PathIndex, type ReadText, withoutBom } from "./path-index.ts";

const EXTENSIONS = [".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json"];

/** The file that a path names, with or without its extension, or by the name that it has once compiled. */
export function fileAt(path: string, paths: ReadonlySet<string>): string | undefined {
  const compiled = [path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"), path.replace(/\.js$/, ".tsx")];
  return [path, ...compiled, ...EXTENSIONS.map((extension) => path + extension)].find((it) => paths.has(it));
}

export const indexAt = (folder: string, paths: ReadonlySet<string>): string | undefined =>
  fileAt(posix.join(folder, "index"), paths);

function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" && depth < 8
    ? Object.values(value).flatMap((it) => stringsIn(it, depth + 1))
    : [];
}

async function manifestAt(path: string | undefined, readText: ReadText): Promise<Record<string, unknown>> {
  const text = withoutBom(path && (await readText(path)));
  try {
    return { ...JSON.parse(text) };
  } catch {
    // The runner reports a broken package.json; here it only names no entry.
    return {};
  }
}

/** An entry that is built, such as `dist/index.js`, stands for its source. */
function entriesOf(
  folder: string,
  { exports, main }: Record<string, unknown>,
  subpath: string,
  { paths }: PathIndex,
): string[] {
  const map = exports && typeof exports === "object" ? new Map(Object.entries(exports)) : undefined;
  const named = stringsIn(map?.get(`.${subpath}`) ?? (subpath || map?.has(".") ? undefined : exports));
  return [...named, subpath || main].flatMap((entry) => {
    if (typeof entry !== "string" || /\.d\.[cm]?ts$/.test(entry)) return [];
    const source = entry.replace(/^(\.\/)?(dist|build|lib)\//, "src/").replace(/\.[cm]?js$/, "");
    const found = [entry, source]
      .map((it) => posix.join(folder, it))
      .map((it) => fileAt(it, paths) ?? indexAt(it, paths));
    return found.find(Boolean) ?? [];
  });
}

export async function resolveJavaScript(
  importer: string,
  specifier: string,
  index: PathIndex,
  readText: ReadText,
): Promise<string[]> {
  const { paths } = index;
  const folder = posix.dirname(importer);
  if (/^\.\.?(\/|$)/.test(specifier)) {
    const path = posix.join(folder, specifier.replace(/[?#].*/, ""));
    const file = /(^|\/)\.{0,2}$/.test(specifier) ? undefined : fileAt(path, paths);
    if (file) return [file];
    const manifest = posix.join(path, "package.json");
    const entries = paths.has(manifest) ? entriesOf(path, await manifestAt(manifest, readText), "", index) : [];
    return entries.length > 0 ? entries : [indexAt(path, paths) ?? []].flat();
  }
  const path = specifier.startsWith("node:") ? undefined : index.nearest("package.json", folder);
  if (!path) return [];
  const root = posix.dirname(path);
  if (/^[@~]\//.test(specifier)) return entriesOf(root, {}, `/src${specifier.slice(1)}`, index);
  // A package may import itself by its name.
  const manifest = await manifestAt(path, readText);
  const { name } = manifest;
  return typeof name === "string" && `${specifier}/`.startsWith(`${name}/`)
    ? entriesOf(root, manifest, specifier.slice(name.length), index)
    : [];
}
