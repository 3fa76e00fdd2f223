import { InvalidReport } from "../limits.ts";
import { checkedPath } from "../tree-paths.ts";
import { type Attributes, walkXml } from "../xml.ts";
import { type FileLines, mark } from "./files.ts";
import { addTo, type Coverage, type Lines, type Ratio } from "./measures.ts";

const MOST_SOURCES = 1000;

/** Counts the lines and methods themselves, not the rounded rates. The format knows lines, not statements. */
export async function readCobertura(xml: string, named?: FileLines): Promise<Coverage> {
  const lines = { covered: 0, total: 0 };
  const branches = { covered: 0, total: 0 };
  const functions = { covered: 0, total: 0 };
  let method: { isHit: boolean } | undefined;
  const sources: string[] = [];
  let source: string | undefined;
  let file: Lines | undefined;
  await walkXml(xml, {
    roots: ["coverage"],
    open(name, attributes) {
      if (name === "source") source = "";
      if (name === "class")
        file = attributes.filename ? named?.of(attributes.filename, "relative", sources) : undefined;
      if (name === "method") method = { isHit: Number(attributes.hits) > 0 };
      if (name !== "line") return;
      const hits = Number(attributes.hits);
      if (Number.isNaN(hits)) throw new InvalidReport("has a <line> with no number of hits");
      // A method's lines are listed again under its class.
      if (method) {
        method.isHit ||= hits > 0;
        return;
      }
      addTo(lines, { covered: hits > 0 ? 1 : 0, total: 1 });
      addTo(branches, branchesOf(attributes));
      mark(file, Number(attributes.number), hits > 0);
    },
    text(text) {
      if (source !== undefined) source += text;
    },
    close(name) {
      if (source?.trim() && sources.length < MOST_SOURCES) sources.push(checkedPath(source.trim()));
      source = undefined;
      if (name !== "method") return;
      addTo(functions, { covered: method?.isHit ? 1 : 0, total: 1 });
      method = undefined;
    },
  });
  return { statements: lines, lines, branches, functions: functions.total > 0 ? functions : undefined };
}

function branchesOf(attributes: Attributes): Ratio {
  const [, covered = 0, total = 0] = /\((\d{1,9})\/(\d{1,9})\)/.exec(attributes["condition-coverage"] ?? "") ?? [];
  return { covered: Math.min(Number(covered), Number(total)), total: Number(total) };
}
