import { posix } from "node:path";
import { matcherOf } from "@veto/globs";
import { escapeGlob, type Project } from "./project.ts";

const COMMENT = "^.{0,8}(//|#|/?[*]|--|<!--)";
const MARKS = "@generated|auto-?generated|generated.{0,80}do not (edit|modify)|do not (edit|modify).{0,80}generated";
const HEADER_LINES = 5;
const BY_NAME = ["**/*.min.{js,css}", "**/*.pb.go", "**/*_pb2{,_grpc}.{py,pyi}", "**/__generated__/**"];
/** Tools write these too, but a change to one is worth reading. */
const WORTH_READING = [
  "**/{*.lock,*-lock.*,*.lockfile,go.sum,*requirements*.txt,gradlew*,mvnw*}",
  "**/{migrations,migrate,.*}/**",
  "**/*.{snap,md}",
];
const MAX_GLOBS = 30;

/** Globs for the committed files that a tool writes, unless .gitattributes waives them already. */
export async function findGenerated(project: Project): Promise<string[]> {
  const vendored = project.find(["**/vendor/modules.txt"]).map((path) => `${escapeGlob(posix.dirname(path))}/**`);
  const found = [...(await withHeader(project)), ...project.find([...BY_NAME, ...vendored])];
  const isWorthReading = matcherOf(WORTH_READING);
  const generated = new Set(found.filter((path) => !isWorthReading(path) || /(^|\/)vendor\//.test(path)));

  const withOtherFiles = new Set([...project.paths].filter((path) => !generated.has(path)).flatMap(foldersAbove));
  const samples = new Map<string, string>();
  for (const path of generated) {
    const folder = foldersAbove(path).find((above) => !withOtherFiles.has(above));
    const name = BY_NAME.find((glob) => matcherOf([glob])(path));
    samples.set(folder ? escapeGlob(folder) : (name ?? escapeGlob(path)), path);
  }
  const globs: string[] = [];
  for (const [glob, sample] of [...samples].slice(0, MAX_GLOBS)) {
    const attributes = await project.git("check-attr", "linguist-generated", "linguist-vendored", "--", sample);
    if (!/: (set|true)$/m.test(attributes)) globs.push(glob);
  }
  return globs.sort();
}

async function withHeader({ git, commit }: Project): Promise<string[]> {
  const pattern = `${COMMENT}.{0,80}(${MARKS})`;
  // git grep exits with 1 when nothing matches.
  const found = await git("grep", "-znoiIE", "--full-name", "-e", pattern, commit).catch(() => "");
  return [...found.matchAll(/^\w+:([^\0\n]+)\0(\d+)\0/gm)].flatMap(([, path = "", line]) =>
    Number(line) <= HEADER_LINES ? [path] : [],
  );
}

/** The outermost comes first. */
function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
