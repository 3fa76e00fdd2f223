import { parse as parseToml } from "smol-toml";
import { type Dependency, type Manifest, type Table, tableAt, textAt, without } from "./manifest.ts";

const METADATA =
  /^(version|description|authors|license(-file)?|readme|keywords|categories|homepage|repository|documentation|rust-version|metadata)$/;

function listed(table: Table, isRuntime: boolean): Dependency[] {
  return Object.entries(table).flatMap(([name, wanted]) => {
    const { git, registry, package: renamed, path, workspace } = tableAt(wanted);
    // The workspace's own manifest says where an inherited one comes from.
    if (workspace === true || (path !== undefined && git === undefined)) return [];
    return { name, isRuntime, source: textAt(git ?? registry ?? renamed) };
  });
}

export function readCargoToml(text: string): Manifest {
  const data = tableAt(parseToml(text));
  const [own, workspace] = [tableAt(data, "package"), tableAt(data, "workspace")];
  const scopes = [data, workspace, ...Object.values(tableAt(data, "target")).map((target) => tableAt(target))];
  return {
    name: textAt(own.name),
    dependencies: [
      ...scopes.flatMap((scope) => [
        ...listed({ ...tableAt(scope, "dependencies"), ...tableAt(scope, "build-dependencies") }, true),
        ...listed(tableAt(scope, "dev-dependencies"), false),
      ]),
      ...Object.values(tableAt(data, "patch")).flatMap((table) => listed(tableAt(table), false)),
    ],
    installScripts: typeof own.build === "string" ? { build: own.build } : {},
    rest: {
      ...without(data, /dependencies$|^(package|workspace|target|patch|lints|badges|bench|example|test)$/),
      package: without(own, METADATA),
      workspace: without(workspace, /^(dependencies|package|lints|metadata)$/),
    },
  };
}
