import { posix } from "node:path";
import type { Project } from "../project.ts";
import type { Package } from "./package-json.ts";

/** Whether the tests load something that is not committed and that a package's `build` script must make. */
export async function needsBuild(
  project: Project,
  root: Package,
  workspaces: Package[],
  tests: string[],
): Promise<boolean> {
  for (const one of [root, ...workspaces].filter(({ scripts }) => scripts.build)) {
    const made = entriesOf(one).filter(
      (path) => project.find([`${posix.join(one.folder, path)}{,.*,/**}`]).length === 0,
    );
    const folders = ["dist", "build", "lib", "out"].filter(
      (name) => project.find([posix.join(one.folder, name)]).length === 0,
    );
    const specifiers = [
      ...(folders.length > 0 ? [`(\\.\\.?/)+(${folders.join("|")})(/[^'"]*)?`] : []),
      ...(made.length > 0 ? ["(\\.\\./)*\\.\\./?"] : []),
    ];
    const loads = (specifier: string, files: string[]): Promise<boolean> =>
      project.mentions(`(from|import|require)[ (]*['"](${specifier})['"]`, files);
    if (specifiers.length > 0 && (await loads(specifiers.join("|"), tests))) return true;
    const byName = `${one.name.replaceAll(".", "\\.")}(/[^'"]*)?`;
    if (
      one.name &&
      made.length > 0 &&
      (await loads(byName, one === root ? tests : ["**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx}"]))
    )
      return true;
  }
  return false;
}

function entriesOf({ main, exports }: Package): string[] {
  const paths = JSON.stringify([main, exports]).match(/(?<=[:,[]")[\w./-]+(?="[,\]}])/g) ?? [];
  return paths.filter((path) => !path.startsWith(".."));
}
