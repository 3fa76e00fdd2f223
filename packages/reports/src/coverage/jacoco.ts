import { InvalidReport } from "../limits.ts";
import { type Attributes, walkXml } from "../xml.ts";
import { type FileLines, mark } from "./files.ts";
import { addTo, type Coverage, type Lines, type Ratio } from "./measures.ts";

/** Counts the lines and methods themselves, not the totals. Its statements are bytecode instructions. */
export async function readJacoco(xml: string, named?: FileLines): Promise<Coverage> {
  const none = (): Ratio => ({ covered: 0, total: 0 });
  const coverage = { statements: none(), branches: none(), functions: none(), lines: none() };
  let folder = "";
  let file: Lines | undefined;
  let inMethod = false;
  await walkXml(xml, {
    roots: ["report"],
    open(name, attributes) {
      if (name === "package") folder = attributes.name ?? "";
      if (name === "sourcefile") file = named?.of(`${folder || "."}/${attributes.name}`, "package");
      if (name === "method") inMethod = true;
      if (name === "counter" && inMethod && attributes.type === "METHOD") {
        addTo(coverage.functions, counted(attributes, "covered", "missed"));
      }
      if (name !== "line") return;
      const instructions = counted(attributes, "ci", "mi");
      addTo(coverage.statements, instructions);
      addTo(coverage.branches, counted(attributes, "cb", "mb"));
      addTo(coverage.lines, { covered: Math.min(1, instructions.covered), total: 1 });
      mark(file, Number(attributes.nr), instructions.covered > 0);
    },
    close(name) {
      if (name === "method") inMethod = false;
    },
  });
  return { ...coverage, functions: coverage.functions.total > 0 ? coverage.functions : undefined };
}

function counted(attributes: Attributes, ...names: [covered: string, missed: string]): Ratio {
  const [covered = 0, missed = 0] = names.map((name) => {
    if (!/^\d{1,9}$/.test(attributes[name] ?? "0"))
      throw new InvalidReport(`has a count, ${name}, that is not a number`);
    return Number(attributes[name] ?? 0);
  });
  return { covered, total: covered + missed };
}
