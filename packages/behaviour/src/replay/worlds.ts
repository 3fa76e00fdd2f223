import { type Readable, resolveImports } from "@veto/syntax";
import type { World } from "../guest/protocol.ts";
import type { Project, Side } from "../project.ts";
import { toCommonJs } from "./transpile.ts";

/** Past so many modules, the rest are left to Node, which loads only plain JavaScript. */
const MAX_MODULES = 600;
const LOADABLE = /\.([cm]?[jt]s|[jt]sx|json)$/;
const REQUIRE = /\brequire\(\s*(["'])([^"'\n]+)\1\s*\)/g;

/** Makes the versions of a program that are run side by side. They share the modules that the change leaves alone. */
export class Worlds {
  readonly shared: World["modules"] = {};
  readonly #changed: Set<string>;
  readonly #linked = new Map<string, World["modules"][string]>();
  readonly #seen = new Set<string>();

  constructor(private readonly project: Project) {
    const files = [...project.changed, ...project.data];
    this.#changed = new Set(files.flatMap(({ base, head }) => [base?.path ?? [], head?.path ?? []].flat()));
  }

  /** One side of the change, with `texts` in place of some of its files. */
  async make(side: Side, texts: ReadonlyMap<string, string | null> = new Map()): Promise<World> {
    const { project } = this;
    const world: World = { files: {}, modules: {}, moves: {} };
    for (const path of this.#changed)
      world.files[path] = (texts.has(path) ? texts.get(path) : await project.sides[side].text(path)) ?? null;
    for (const { base, head } of side === "base" ? project.changed : []) {
      if (base && head) world.moves[head.path] = base.path;
    }
    if (project.dialect === "python") return world;
    const own = project.sides[side];
    const restored = [...texts.keys()].filter((path) => !own.paths.has(path));
    const files =
      restored.length === 0 ? own : { paths: new Set([...own.paths, ...restored]), text: own.text.bind(own) };
    for (const [path, text] of Object.entries(world.files)) {
      if (text === null || !LOADABLE.test(path)) continue;
      // Most files are the same in every world in which one edit is undone.
      const key = JSON.stringify([side, restored, path, text]);
      world.modules[path] = this.#linked.get(key) ?? (await this.#link(path, text, files));
      this.#linked.set(key, world.modules[path]);
      if (!path.endsWith(".json")) delete world.files[path];
    }
    const links = Object.values(world.modules).flatMap(({ links }) => Object.values(links));
    await this.#share([...project.callers, ...project.entries, ...links]);
    return world;
  }

  async #share(paths: string[]): Promise<void> {
    const { head } = this.project.sides;
    const unseen = [...new Set(paths)].filter((path) => !this.#changed.has(path) && !this.#seen.has(path));
    const level = unseen.slice(0, MAX_MODULES - this.#seen.size);
    for (const path of level) this.#seen.add(path);
    const next: string[] = [];
    for (const { path, text } of await head.read(level.filter((it) => LOADABLE.test(it)))) {
      const module = await this.#link(path, text, head);
      this.shared[path] = module;
      next.push(...Object.values(module.links));
    }
    if (next.length > 0) await this.#share(next);
  }

  async #link(path: string, text: string, files: Readable): Promise<World["modules"][string]> {
    const code = await toCommonJs({ path, text }).catch(
      (error) => `throw new SyntaxError(${JSON.stringify(String(error))});`,
    );
    const links: Record<string, string> = {};
    for (const [, , specifier = ""] of path.endsWith(".json") ? [] : code.matchAll(REQUIRE)) {
      const [file] = await resolveImports({ path, text }, [specifier], files);
      if (file !== undefined) links[specifier] = file;
    }
    return { code, links };
  }
}
