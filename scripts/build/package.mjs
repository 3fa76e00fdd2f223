// Type-checks the package in the current folder against its dependencies' declarations, and writes its own to dist/.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";

const project = {
  extends: "../../../tsconfig.json",
  include: ["../src"],
  compilerOptions: {
    noEmit: false,
    emitDeclarationOnly: true,
    rootDir: "..",
    outDir: ".",
    paths: { "@veto/*": ["../../../packages/*/dist/src/index.d.ts", "../../../services/*/dist/src/index.d.ts"] },
  },
};

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
writeFileSync("dist/tsconfig.json", JSON.stringify(project));
process.exitCode = spawnSync("tsc", ["--project", "dist"], { stdio: "inherit" }).status ?? 1;
