import type { Node } from "@veto/syntax";
import RandExp from "randexp";
import { linesOf, textOf } from "../program/edits.ts";
import { methodsOf, namesIn, nodesIn } from "../program/module.ts";
import type { Program } from "../program/program.ts";
import { SIDES, type Side } from "../project.ts";
import type { Dice } from "./dice.ts";
import { guessByUse, memberAt } from "./parameters.ts";
import { type Provisions, provisionsOf } from "./provisions.ts";
import { literalAt, type Shape, unescaped } from "./shapes.ts";

export interface Literals {
  strings: string[];
  numbers: number[];
}

/** What the code suggests for its inputs. */
export interface Hints {
  /** Those of the changed lines, and those of all the code that the change affects. */
  hot: Literals;
  warm: Literals;
  /** The fields that the old code reads of its arguments. */
  fields: Map<string, Shape>;
  /** Every word of the code around the change. */
  words: Set<string>;
  /** The methods that it calls. */
  called: string[];
  /** The methods that the change affects. */
  methods: Map<string, Node | undefined>;
  /** The classes of error that the changed lines name. */
  errors: string[];
  provides: Provisions;
}

const SAMPLES_PER_PATTERN = 12;
const MAX_LITERAL_CHARS = 60;
const NUMBER_NAME = /count|size|num|amount|cents|price|total|index|limit|days|ms$|seconds|percent|rate|port|max|min/i;

export function hintsFor(program: Program, dice: Dice): Hints {
  const affected = (side: Side): Node[] =>
    program
      .changedModules(side)
      .flatMap((module) => program.affectedDeclarations(module).flatMap(({ node }) => nodesIn(node)));
  const old = affected("base");
  const changed = SIDES.flatMap((side) => withConstants(program, side, changedNodes(program, side)));
  const hot = literalsIn(changed, dice);
  for (const edit of program.edits.filter(({ file }) => program.project.data.includes(file))) {
    const words = `${textOf(edit, "base")} ${textOf(edit, "head")}`.match(/[\w.-]+/g)?.slice(0, 100) ?? [];
    hot.strings.push(...words);
    hot.numbers.push(...words.map(Number).filter(Number.isFinite));
  }
  return {
    hot,
    warm: literalsIn(
      SIDES.flatMap((side) => withConstants(program, side, affected(side))),
      dice,
    ),
    fields: fieldsIn(old),
    called: [...new Set(old.flatMap((node) => (node.field === "function" && node.get("attribute")?.text) || []))],
    words: wordsIn(program),
    methods: methodsIn(program, old),
    errors: [
      ...new Set(changed.flatMap(({ type, text }) => (type === "identifier" && text.endsWith("Error") ? text : []))),
    ],
    provides: provisionsOf(program),
  };
}

function changedNodes(program: Program, side: Side): Node[] {
  return [...program.versions].flatMap(([file, version]) => {
    const lines = new Set(linesOf({ file, hunks: file.hunks }, side));
    return version[side]?.tree.downward.filter(({ isNamed, line }) => isNamed && lines.has(line)) ?? [];
  });
}

/** The nodes, and those of the constants that they name. */
function withConstants(program: Program, side: Side, nodes: Node[]): Node[] {
  const used = new Set(nodes.flatMap((node) => (node.parts.length === 0 ? namesIn(node) : [])));
  const declarations = [...program.changedModules(side), ...program.others.values()].flatMap((it) => it.declarations);
  const constants = declarations.filter(({ kind, names }) => kind === "value" && names.some((name) => used.has(name)));
  return [...nodes, ...constants.flatMap(({ node }) => nodesIn(node))];
}

function wordsIn(program: Program): Set<string> {
  const modules = [...program.changedModules("base"), ...program.others.values()];
  return new Set(modules.flatMap(({ text }) => text.match(/\w{2,}/g) ?? []));
}

function literalsIn(nodes: Node[], dice: Dice): Literals {
  const [strings, numbers, patterns] = [new Set<string>(), new Set<number>(), new Set<string>()];
  for (const node of nodes) {
    const value = node.parent?.type === "expression_statement" ? undefined : literalAt(node);
    if (typeof value === "number") numbers.add(value);
    if (node.type === "regex_pattern") patterns.add(node.text);
    if (node.type === "string_fragment" || node.type === "string_content") strings.add(unescaped(node.text));
    // The keys of a table are inputs too.
    if (node.field === "key" && node.type === "property_identifier") strings.add(node.text);
    if (typeof value !== "string") continue;
    strings.add(value);
    if (/^(re\.\w+|(new )?RegExp)\(/.test(node.parent?.parent?.brief ?? ""))
      patterns.add(value.replaceAll("(?P<", "(?<"));
  }
  for (const pattern of patterns) for (const sample of samplesOf(pattern, dice)) strings.add(sample);
  // Code that scans text names characters by their codes.
  const scans = nodes.some(({ text, parts }) => parts.length === 0 && /^(charCodeAt|codePointAt|ord)$/.test(text));
  for (const code of scans ? numbers : [])
    if (Number.isInteger(code) && code > 0 && code < 0x10000) strings.add(String.fromCharCode(code));
  return {
    strings: [...strings].filter(({ length }) => length > 0 && length <= MAX_LITERAL_CHARS),
    numbers: [...numbers],
  };
}

/** Texts that match, and the characters that the pattern singles out. */
function samplesOf(pattern: string, dice: Dice): string[] {
  try {
    // A count such as {100000} would make texts of any size.
    const maker = new RandExp(pattern.replace(/\{\d{3,}(,\d*)?\}|\{\d+,\d{3,}\}/g, "+"));
    maker.max = 3;
    maker.randInt = (from, to) => dice.between(from, to);
    const isTame = (pattern.match(/\{\d/g)?.length ?? 0) < 6 || !/\}\)+[{*+]/.test(pattern);
    const marks =
      unescaped(pattern.replace(/\\[dwsb]|\(\?[:=!]|[\^$]/gi, ""))
        .replace(/\\(.)/g, "$1")
        .match(/[^\w()[\]|*+]/g) ?? [];
    return [...Array.from({ length: isTame ? SAMPLES_PER_PATTERN : 0 }, () => maker.gen()), ...marks];
  } catch {
    // Its dialect is not JavaScript's.
    return [];
  }
}

function fieldsIn(nodes: Node[]): Map<string, Shape> {
  const reads = new Map<string, Node[]>();
  for (const node of nodes) {
    const member = /^(this|self)$/.test(node.text) ? undefined : memberAt(node);
    const isField =
      member && member.node.field !== "function" && member.node.field !== "left" && member.name !== "length";
    const isCompared = member?.node.field === "left" && member.node.parent?.role === "operation";
    if (member && (isField || isCompared) && member.name !== "length")
      reads.set(member.name, [...(reads.get(member.name) ?? []), member.node]);
    if (node.type === "shorthand_property_identifier_pattern")
      reads.set(
        node.text,
        nodes.filter(({ type, text }) => type === "identifier" && text === node.text),
      );
  }
  const isFlag = (uses: Node[]): boolean =>
    uses.some(({ parent }) => /^(!|not |\(?[\w.?]+\)?$)|&&|\band\b/.test(parent?.brief ?? ""));
  return new Map(
    [...reads].map(([name, uses]): [string, Shape] => {
      const shape = guessByUse(uses, nodes);
      if (shape.is !== "blind") return [name, shape];
      return [
        name,
        isFlag(uses) && uses.length === 1 ? { is: "boolean" } : { is: NUMBER_NAME.test(name) ? "number" : "string" },
      ];
    }),
  );
}

/** Those of classes, and the functions that a factory attaches to what it returns. */
function methodsIn(program: Program, old: Node[]): Map<string, Node | undefined> {
  const methods = new Map<string, Node | undefined>();
  for (const node of old) {
    for (const [name, method] of methodsOf(node)) methods.set(name, method);
    const attached =
      node.field === "left" && node.scope && node.type === "attribute" ? node.get("attribute")?.text : undefined;
    if (attached && node.get("object")?.text !== "self" && !methods.has(attached)) methods.set(attached, undefined);
  }
  const hidden = program.privateNames();
  const isOpen = (name: string): boolean =>
    !/^(#|_(?!_)|constructor$)|^__(?!(call|[gs]etitem|delitem|contains|len|iter|repr|str|eq|get)__)/.test(name);
  return new Map([...methods].filter(([name]) => isOpen(name) && !hidden.has(name) && !program.isAdapted(name)));
}
