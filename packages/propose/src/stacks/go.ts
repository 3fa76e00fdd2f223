import { posix } from "node:path";
import { DOWNLOADS, type Stack } from "../proposal.ts";
import { allOf, quoted } from "../shell.ts";

// Go makes its module cache read-only unless it is told otherwise.
const CACHES = `export GOMODCACHE="${DOWNLOADS}/go-mod" GOCACHE="${DOWNLOADS}/go-build" GOFLAGS=-modcacherw`;
/** The step `lint` runs vet. */
const TEST = "go test -json -count=1 -vet=off";
/** Go runs whole packages, and a file of test data belongs to the package above it. */
const PACKAGES = `printf './%s\\n' {files} | sed 's|/testdata/.*|/|; s|/[^/]*$||' | sort -u | tr '\\n' '\\0'`;
/** The folders that `./...` passes over, and so does this. */
const MODULES = ["**/go.mod", "!**/{testdata,vendor,_*,.*}/**"];

export const go: Stack = async (project) => {
  if (!project.paths.has("go.mod") && !project.paths.has("go.work")) return undefined;
  const modules = project.find(MODULES).map((path) => posix.dirname(path));
  const isOne = modules.join() === ".";
  const inEach = (command: string): string =>
    `${CACHES}\n${isOne ? command : allOf(modules.map((folder) => `cd ${quoted(folder)} && ${command}`))}`;
  return {
    found: "Go",
    bootstrap: {
      // Every test binary needs these parts of the standard library, which take seconds to compile.
      run: inEach("go mod download && go vet testing && go build testing/internal/testdeps"),
      inputs: ["**/go.mod", "**/go.sum", "go.work", "go.work.sum"],
    },
    steps: {
      build: { run: inEach("go build -o /dev/null ./...") },
      lint: { run: inEach("go vet ./..."), needs: ["build"] },
    },
    test: {
      run: inEach(`${TEST} ./...`),
      needs: ["build"],
      report: { format: "go" },
      select: isOne ? `${CACHES}\n${PACKAGES} | xargs -0 ${TEST}` : undefined,
      files: ["**/*_test.go", "**/testdata/**"],
    },
  };
};
