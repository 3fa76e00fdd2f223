import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { promisify } from "node:util";

const SPECIFIER = /(?<=from "|import\("|import ")(?:\.|@veto\/)[^"]*/g;
const REEXPORT = /^export \{(.+)\} from .*\n/gm;

/** Writes the declarations that `entry` leads to, with the names of workspaces turned into relative paths. */
export async function writeTypes(entry, outdir) {
  const emitted = mkdtempSync(join(tmpdir(), "veto-types-"));
  try {
    await emit(entry, emitted);
    for (const [module, text] of gather(relative("packages", entry).replace(/\.ts$/, ""), emitted)) {
      const local = text.replace(SPECIFIER, (name) => `./${relative(dirname(module), moduleOf(name, module))}.js`);
      mkdirSync(dirname(join(outdir, module)), { recursive: true });
      writeFileSync(join(outdir, `${module}.d.ts`), `/// <reference types="node" />\n${local}`);
    }
  } finally {
    rmSync(emitted, { recursive: true });
  }
}

/**
 * Of a workspace's index, only the re-exports that are named elsewhere are followed. The others would bring in the
 * types of libraries that are bundled, and so not installed.
 */
function gather(entry, emitted) {
  const read = (module) => readFileSync(join(emitted, `${module}.d.ts`), "utf8");
  const isIndex = (module) => module !== entry && module.endsWith("/index");
  const texts = new Map([[entry, ""]]);
  for (let known = 0; known < texts.size; ) {
    known = texts.size;
    const words = new Set([...texts.keys()].flatMap((module) => (isIndex(module) ? [] : read(module).match(/\w+/g))));
    const ifNamed = (line, names) => (names.match(/\b(?!type\b)\w+/g).some((name) => words.has(name)) ? line : "");
    for (const module of [...texts.keys()]) {
      const text = isIndex(module) ? read(module).replace(REEXPORT, ifNamed) : read(module);
      texts.set(module, text);
      const targets = (text.match(SPECIFIER) ?? []).map((name) => moduleOf(name, module));
      for (const target of targets) if (!texts.has(target)) texts.set(target, "");
    }
  }
  return texts;
}

async function emit(entry, outDir) {
  const compilerOptions = {
    noEmit: false,
    noCheck: true,
    emitDeclarationOnly: true,
    outDir,
    rootDir: resolve("packages"),
    typeRoots: [resolve("node_modules/@types")],
    // Reached through node_modules, a workspace would count as a library, for which nothing is emitted.
    paths: Object.fromEntries(
      readdirSync("packages").map((name) => [`@veto/${name}`, [resolve("packages", name, "src/index.ts")]]),
    ),
  };
  const project = join(outDir, "tsconfig.json");
  const files = [resolve(entry)];
  writeFileSync(project, JSON.stringify({ extends: resolve("tsconfig.json"), compilerOptions, files, include: [] }));
  await promisify(execFile)("node_modules/.bin/tsc", ["--project", project]).catch((error) => {
    throw new Error(`tsc could not write the client's types:\n${error.stdout || error.message}`);
  });
}

function moduleOf(specifier, importer) {
  if (specifier.startsWith(".")) return join(dirname(importer), specifier).replace(/\.[jt]s$/, "");
  return join(specifier.slice("@veto/".length), "src/index");
}
