import { type Edit, edited } from "@veto/syntax";
import { FOLDER } from "../guest/protocol.ts";
import { nodeGuest, pythonGuest } from "../replay/guest.ts";
import { IS_MODULE } from "../replay/transpile.ts";
import { kindOfNode, type Module, readModule } from "./module.ts";
import type { Program } from "./program.ts";

/** What a run of the tests needs in order to write their calls to `FOLDER/*.out`. */
export interface Wiring {
  /** In place of the change's own. */
  sources: Map<string, string>;
  /** In addition to the tree. */
  files: Map<string, string>;
}

/** `texts` has the sources that the run is to alter in other ways too. */
export async function wiringFor(program: Program, texts: ReadonlyMap<string, string> = new Map()): Promise<Wiring> {
  const { project } = program;
  const near = [...program.changedModules("head"), ...program.callers()];
  // Objects of their classes may be passed to the changed code, and can be made again only if their making is seen.
  const imported = project.imported.flatMap((path) => program.others.get(path) ?? []);
  const makers = imported.filter(({ declarations }) => declarations.some(({ kind }) => kind === "class"));
  const sources = new Map<string, string>();
  for (const module of [...near, ...makers]) {
    const [{ path }, text] = [module, texts.get(module.path)];
    const altered = text === undefined ? undefined : await readModule({ path, text });
    sources.set(path, await watched(altered ?? module, project.root));
  }
  const files =
    project.dialect === "python" ? pythonGuest() : new Map([[`${FOLDER}/README`, "Calls are recorded here.\n"]]);
  return { sources, files };
}

/**
 * The module, with its exports wrapped so that their calls are recorded. It brings the recorder along, since the
 * project's own runner loads it, with whatever compiler, aliases and globals that has.
 */
function watched(module: Module, root: string): Promise<string> | string {
  return module.path.endsWith(".py") ? watchedPython(module, root) : watchedScript(module, root);
}

function watchedPython({ path, text }: Module, root: string): string {
  const folder = JSON.stringify(`${root}/${FOLDER}`);
  const find = `${folder} in __import__("sys").path or __import__("sys").path.append(${folder})`;
  return `${text}\n\n${find}\n__import__("veto_record").watch(globals(), ${JSON.stringify(path)})\n`;
}

async function watchedScript({ path, text, exports }: Module, root: string): Promise<string> {
  const isModule = IS_MODULE.test(text);
  const recorder = JSON.stringify(`return (() => {${await nodeGuest("record")}})().startRecording(fs, root);`);
  const fs = isModule ? "vetoFiles" : 'require("node:fs")';
  const start = `globalThis.vetoWatch ??= new Function("fs", "root", ${recorder})(${fs}, ${JSON.stringify(root)})`;
  const imports = isModule ? 'import * as vetoFiles from "node:fs"; ' : "";
  // An import comes first, where compilers that keep the order of statements want it.
  const header = `// @ts-nocheck\n${imports}`;
  const footer = [`\n;function vetoWatch(names, value) { return (${start})(${JSON.stringify(path)}, names, value); }`];
  const edits = new Map<number, Edit[]>();
  if (!isModule) footer.push("module.exports = vetoWatch([], module.exports);");
  for (const { keys, local, node } of isModule ? exports : []) {
    const call = `vetoWatch(${JSON.stringify(keys)}, `;
    const isDeclared = node.type.endsWith("_declaration");
    if (isDeclared && kindOfNode(node) !== "value") footer.push(`${local} = ${call}${local});`);
    else if (!isDeclared && /function|class|^(call|new)_expression$|^object$/.test(node.type) && !isUnpacked(node)) {
      const before = { start: node.start, end: node.start, text: call };
      edits.set(node.start, [before, { start: node.end, end: node.end, text: local ? ")" : ");" }]);
    }
  }
  const body = edited(text, [...edits.values()].flat()).replace(/^#!/, "//");
  return header + body + footer.join("\n");
}

const isUnpacked = ({ parent }: Module["tree"]["root"]): boolean => /pattern$/.test(parent?.get("name")?.type ?? "");
