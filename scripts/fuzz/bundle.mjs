import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { build, transform } from "esbuild";
import { createInstrumenter } from "istanbul-lib-instrument";

/** The code whose branches guide each target. */
const GUIDES = {
  diff: /packages\/diff\/src\//,
  replies: /packages\/core\/src\/reply/,
  reports: /packages\/reports\/src\//,
};

/** Builds a target with counters in its code. `words` are the texts of that code, for mutations to insert. */
export async function bundleTarget(name) {
  const words = new Set();
  const instrumenter = createInstrumenter({ esModules: true });
  const instrument = async ({ path }) => {
    const { code } = await transform(await readFile(path, "utf8"), { loader: "ts" });
    // Coverage cannot see into a regular expression, so its words are taken too.
    for (const [word] of code.matchAll(/(?<=")[^"\\\n]{1,40}(?=")|(?<=[|^(:/])[\w #<>:-]{3,40}/g)) words.add(word);
    return { contents: instrumenter.instrumentSync(code, path) };
  };
  const target = resolve(`.fuzz/${name}.cjs`);
  const plugins = [{ name: "counters", setup: ({ onLoad }) => onLoad({ filter: GUIDES[name] }, instrument) }];
  await build({ entryPoints: [`test/fuzz/${name}.ts`], outfile: target, bundle: true, platform: "node", plugins });
  return { target, words: [...words] };
}
