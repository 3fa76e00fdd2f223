import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import type { World } from "../protocol.ts";

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname", "__vetoMeta", "__vetoHit"];
const compiled = new Map<string, ReturnType<typeof compileFunction>>();
/** Packages that `require` cannot load. */
const imported = new Map<string, unknown>();

class NeedsImport extends Error {}

/** One instance of one version of the program. Packages are loaded by Node, and shared by all. */
export class Loader {
  /** The files of the tree that it has loaded. */
  readonly loaded = new Map<string, { exports: unknown }>();
  readonly #failures = new Map<string, unknown>();

  constructor(
    private readonly root: string,
    private readonly modules: World["modules"],
    private readonly hit: (point: number) => void,
  ) {}

  has(path: string): boolean {
    return Object.hasOwn(this.modules, path);
  }

  async load(path: string): Promise<unknown> {
    while (!this.#failures.has(path)) {
      try {
        return this.#require(path);
      } catch (error) {
        const specifier = error instanceof NeedsImport ? error.message : undefined;
        if (specifier === undefined) this.#failures.set(path, error);
        else imported.set(specifier, await importPackage(specifier));
      }
    }
    throw this.#failures.get(path);
  }

  #require(path: string): unknown {
    const known = this.loaded.get(path);
    if (known) return known.exports;
    const file = join(this.root, path);
    const { code = "", links = {} } = this.modules[path] ?? {};
    const native = createRequire(file);
    const follow = (specifier: string): unknown => {
      const linked = Object.hasOwn(links, specifier) ? links[specifier] : undefined;
      if (linked !== undefined && this.has(linked)) return this.#require(linked);
      if (linked !== undefined) return /\.[cm]?js$|\.node$/.test(linked) ? native(join(this.root, linked)) : {};
      return requirePackage(native, specifier);
    };
    const run = compiled.get(code) ?? compileFunction(`(function () {${code}\n}).call(exports)`, PARAMETERS);
    compiled.set(code, run);
    const module = { exports: {} };
    const meta = { url: pathToFileURL(file).href, filename: file, dirname: dirname(file), env: process.env };
    this.loaded.set(path, module);
    try {
      run(module.exports, Object.assign(follow, native), module, file, dirname(file), meta, this.hit);
    } catch (error) {
      this.loaded.delete(path);
      throw error;
    }
    return module.exports;
  }
}

function requirePackage(native: NodeJS.Require, specifier: string): unknown {
  if (imported.get(specifier)) return imported.get(specifier);
  try {
    return native(specifier);
  } catch (error) {
    const code = String((error as NodeJS.ErrnoException).code);
    const isModule = /^ERR_(REQUIRE_ESM|REQUIRE_ASYNC_MODULE|PACKAGE_PATH_NOT_EXPORTED)$/.test(code);
    throw isModule && !imported.has(specifier) ? new NeedsImport(specifier) : error;
  }
}

function importPackage(specifier: string): Promise<unknown> {
  return import(specifier).then(
    (namespace) => ({ ...namespace, __esModule: true }),
    () => undefined,
  );
}
