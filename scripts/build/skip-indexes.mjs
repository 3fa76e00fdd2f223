// esbuild splits by which files can be reached, so one import of an index would make `veto --help` load the whole
// package. This plugin points each imported name at the file that the index takes it from. Other names stay as they are.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const STATIC = /^(import|export) \{([^}]+)\} from "(@veto\/[\w-]+)";/gm;
const DYNAMIC = /(?<=const \{ (\w+) \} = await import\()"(@veto\/[\w-]+)"/g;
const { resolve } = createRequire(import.meta.url);

function fileOf(name, workspace) {
  const index = resolve(workspace);
  const reexports = [...readFileSync(index, "utf8").matchAll(/^export \{([^}]+)\} from "(\..+)";/gm)];
  const found = reexports.find(([, names]) => names.split(",").some((each) => each.trim() === name));
  return JSON.stringify(found ? join(dirname(index), found[2]) : index);
}

function oneByOne(_, keyword, names, workspace) {
  const values = names.split(",").filter((name) => !/^\s*(type |$)/.test(name));
  return values.map((name) => `${keyword} {${name}} from ${fileOf(name.match(/\w+/)[0], workspace)};`).join("");
}

export const skipIndexes = {
  name: "skip-indexes",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\/(packages|services)\/[^/]+\/src\/.*\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8")
        .replace(STATIC, oneByOne)
        .replace(DYNAMIC, (_, name, workspace) => fileOf(name, workspace)),
    })),
};
