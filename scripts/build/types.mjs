import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { promisify } from "node:util";

const SPECIFIER = /(?<=from "|import\("|import ")(?:\.|@veto\/)[^"]*/g;

/** Writes the declarations that `entry` leads to, with the names of workspaces turned into relative paths. */
export async function writeTypes(entry, outdir) {
  const emitted = mkdtempSync(join(tmpdir(), "veto-types-"));
  try {
    await emit(entry, emitted);
    const modules = new Set([relative("packages", entry).replace(/\.ts$/, "")]);
    for (const module of modules) {
      const text = readFileSync(join(emitted, `${module}.d.ts`), "utf8").replace(SPECIFIER, (specifier) => {
        const target = moduleOf(specifier, module);
        modules.add(target);
        return `./${relative(dirname(module), target)}.js`;
      });
      mkdirSync(dirname(join(outdir, module)), { recursive: true });
      writeFileSync(join(outdir, `${module}.d.ts`), text);
    }
  } finally {
    rmSync(emitted, { recursive: true });
  }
}

async function emit(entry, outDir) {
  const compilerOptions = {
    noEmit: false,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    outDir,
    rootDir: resolve("packages"),
    typeRoots: [resolve("node_modules/@types")],
    // Reached through node_modules, a workspace would count as a library, for which nothing is emitted.
    paths: Object.fromEntries(
      readdirSync("packages").flatMap((name) => [
        [`@veto/${name}`, [resolve("packages", name, "src/index.ts")]],
        [`@veto/${name}/*`, [resolve("packages", name, "src/*.ts")]],
      ]),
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
  const [, workspace, ...file] = specifier.split("/");
  return join(workspace, "src", file.join("/") || "index");
}
