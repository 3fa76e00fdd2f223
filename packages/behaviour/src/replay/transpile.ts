import type { Source } from "@veto/syntax";
import { spelledOut, withExportsLast } from "./spelled-out.ts";

export const IS_MODULE = /^\s*(import\s*[\w{*"']|export\s)/m;

/** Strips the types, and turns imports into calls of `require`. Lines keep their numbers. Throws on a syntax error. */
export async function toCommonJs({ path, text }: Source, { keepsDynamicImport = false } = {}): Promise<string> {
  if (path.endsWith(".json")) return `module.exports = JSON.parse(${JSON.stringify(text)});`;
  const isTyped = /\.[cm]?tsx?$/.test(path);
  const script = (isTyped ? await spelledOut({ path, text }) : text).replace(/^#!/, "//");
  if (!isTyped && !path.endsWith("x") && !IS_MODULE.test(script)) return script;
  const { transform } = await import("./sucrase.ts");
  // A module that makes a `require` of its own would hide the one that its imports need.
  const apart = /\b(const|let|var) require\b/.test(script)
    ? script.replace(/(?<![."'`])\brequire\b/g, "ownRequire")
    : script;
  const ordered = await withExportsLast({ path, text: apart });
  const { code } = transform(ordered.replaceAll("import.meta", "__vetoMeta"), {
    transforms: [
      "imports",
      ...(isTyped ? (["typescript"] as const) : []),
      ...(/\.[cm]?ts$/.test(path) ? [] : (["jsx"] as const)),
    ],
    disableESTransforms: true,
    preserveDynamicImport: keepsDynamicImport,
    jsxRuntime: "automatic",
    production: true,
  });
  return code;
}
