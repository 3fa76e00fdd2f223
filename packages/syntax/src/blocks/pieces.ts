import { callbackLabel, labelOf } from "../functions.ts";
import { keyOf } from "../key.ts";
import type { Piece } from "../mutants/counterparts.ts";
import type { Outline } from "../mutants/outline.ts";
import { Shapes } from "../mutants/shapes.ts";
import { marksBefore, type Node, withDescendants } from "../tree.ts";
import { isDocstring, isPlainLogging } from "./asides.ts";
import type { StatementKind } from "./declarations.ts";
import type { Region } from "./regions.ts";
import { definesFunction, namesDeclaredBy, outerStatements } from "./statements.ts";

type Likeness = Pick<Piece, "kind" | "shape" | "likenesses">;

export interface OuterStatement extends Likeness {
  statement: { kind: StatementKind; name: string | undefined; line: number; endLine: number };
}

const namesAndLines = (node: Node): { name: string; line: number }[] =>
  namesDeclaredBy(node).map((name) => ({ name, line: node.line }));

const KEYWORD = /^(async|static|get|set|\*)$/;

/** Tells which blocks and statements of a file are the same as another's. */
export class Likenesses {
  /** A function may rename its variables, if it does so throughout. */
  readonly #loose: Shapes;
  /** A part of one may not, since that makes it use other values. */
  readonly #strict: Shapes;
  readonly #ignored: Set<Node>;

  constructor(
    private readonly outline: Outline,
    private readonly renamed: Set<string>,
  ) {
    const { downward, language } = outline;
    this.#ignored = withDescendants(
      downward,
      (node) => isDocstring(node) || isPlainLogging(node) || language.declarations.isErased(node),
    );
    this.#loose = new Shapes(outline, { renamed, ignored: this.#ignored, renamesLocals: true });
    this.#strict = new Shapes(outline, { renamed, ignored: this.#ignored, renamesLocals: false });
  }

  ofBlock({ kind, head, statements, arm }: Region): Likeness {
    const { names, owners } = this.outline;
    const name = names.get(head);
    if (name !== undefined) {
      const live = statements.filter((statement) => !this.#ignored.has(statement));
      const signature = head.children.filter(({ isNamed, type, field }) =>
        isNamed ? !/^(name|parameters?|body)$/.test(field) : KEYWORD.test(type),
      );
      const owner = head.parent?.parent && labelOf(head.parent.parent);
      // Its name counts, or two functions could swap their bodies.
      const titles = [owner ?? "", name.replace(/^.*\./, "")].map((title) => (this.renamed.has(title) ? "?" : title));
      const shape = keyOf(this.#loose.ofFunction(head, live), [this.#loose.of(signature), ...titles]);
      return { kind: "function", shape, likenesses: [`${owner} ${name}`, name] };
    }
    const conditions = kind === "rest" ? [] : (arm?.tests ?? head.parts.filter(({ field }) => field !== "body"));
    const [condition, body] = [this.#strict.of(conditions), this.#strict.of(statements)];
    const owner = names.get(owners.get(head) ?? head);
    return {
      kind: `${kind} ${arm?.kind}`,
      shape: keyOf(condition, [body]),
      likenesses: [keyOf(`${owner} ${callbackLabel(head)}`, [condition]), keyOf(`${owner}`, [body])],
    };
  }

  /** The statements outside any function, but for those that only define one. */
  ofStatements(): OuterStatement[] {
    const { declarations } = this.outline.language;
    const statements = outerStatements(this.outline).filter((node) => !this.#ignored.has(node));
    // A decorator is known by what it decorates.
    const marked = new Map(
      statements.flatMap((node) => (node.role === "mark" ? [] : marksBefore(node)).map((mark) => [mark, node])),
    );
    const exported = statements.filter(({ previous }) => /^(export|default)$/.test(previous?.type ?? ""));
    const exports = exported.flatMap(namesAndLines).map(({ name, line }): OuterStatement => {
      const shape = this.renamed.has(name) ? "?" : name;
      return {
        kind: "export",
        shape,
        likenesses: [name, name],
        statement: { kind: "export", name, line, endLine: line },
      };
    });
    const others = statements.flatMap((node): OuterStatement | [] => {
      if (definesFunction(node)) return [];
      const body = node.role === "class" ? node.get("body") : undefined;
      const subject = marked.get(node);
      const [name] = namesDeclaredBy(subject ?? node);
      const own = this.#strict.of(body ? node.children.filter((part) => part !== body) : [node]);
      const shape = keyOf(own, [this.#strict.of([subject?.get("name")])]);
      const kind = node.role === "mark" ? "effect" : declarations.kindOf(node);
      const start = /^[^(=]*/.exec(node.brief)?.[0] ?? "";
      const endLine = body ? (body.previous?.endLine ?? node.line) : node.endLine;
      const likeness = node.role === "mark" ? `${start} ${name}` : (name ?? start);
      // A value that gets another name along with its edit is no new one.
      const second = kind === "value" && this.renamed.has(name ?? "") ? "renamed" : shape;
      return { kind, shape, likenesses: [likeness, second], statement: { kind, name, line: node.line, endLine } };
    });
    return [...exports, ...others];
  }
}
