import { DOWNLOADS, type Stack } from "../proposal.ts";

/** Surefire takes the path of a class below its source folder. */
const CLASSES = `$(printf '%s\\n' {files} | sed 's|.*src/test/[^/]*/||; s|\\.[^./]*$||' | paste -sd, -)`;
const MAY_MATCH_NOTHING = "-Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false";

export const maven: Stack = async (project) => {
  if (!project.paths.has("pom.xml")) return undefined;
  const mvn = `mvn --batch-mode -Dmaven.repo.local="${DOWNLOADS}/maven"`;
  // Without the flag, a failed test leaves the later modules unrun.
  const test = `${mvn} --offline test -Dmaven.test.failure.ignore=true`;
  return {
    found: "Maven",
    bootstrap: {
      run: `cp -R . /tmp/copy && ${mvn} --file /tmp/copy/pom.xml test -Dtest='*#none' ${MAY_MATCH_NOTHING}`,
      notes: ["Surefire downloads its provider only for a run, so this builds a copy and runs it with no test."],
    },
    steps: { build: { run: `${mvn} --offline test-compile` } },
    test: {
      run: test,
      needs: ["build"],
      report: { format: "junit", path: "**/target/surefire-reports/TEST-*.xml" },
      select: `${test} ${MAY_MATCH_NOTHING} -Dtest="${CLASSES}"`,
      files: ["**/src/test/**"],
    },
  };
};
