import type { Dependency, Manifest } from "./manifest.ts";

/** A new major release has a new path. */
const moduleName = (path: string): string => path.replaceAll('"', "").replace(/[/.]v\d+$/, "");

/** Go does not say which modules only the tests need, so each that the code imports itself counts as the program's. */
export function readGoMod(text: string): Manifest {
  const dependencies: Dependency[] = [];
  const rest: string[] = [];
  let [block, name] = ["", ""];
  for (const line of text.split("\n")) {
    const words = line.replace(/\/\/.*/, "").match(/=>|[()]|[^\s()]+/g) ?? [];
    if (words.at(-1) === "(") block = words[0] ?? "";
    else if (words[0] === ")") block = "";
    else if (words.length > 0) {
      const [verb, path = "", ...more] = block ? [block, ...words] : words;
      const target = more[more.indexOf("=>") + 1] ?? "";
      if (verb === "module") name = path;
      if (verb === "require") dependencies.push({ name: moduleName(path), isRuntime: !/\/\/\s*indirect/.test(line) });
      else if (verb === "replace" && !/^[./]/.test(target)) {
        const source = moduleName(target) === moduleName(path) ? undefined : moduleName(target);
        dependencies.push({ name: moduleName(path), isRuntime: false, source });
      } else if (!/^(go|toolchain|exclude|retract|tool)$/.test(verb ?? "")) rest.push([verb, path, ...more].join(" "));
    }
  }
  return { name: moduleName(name), dependencies, rest };
}
