import { DOWNLOADS, type Stack } from "../proposal.ts";

const HOME = `export GRADLE_USER_HOME="${DOWNLOADS}/gradle"`;
const INIT_SCRIPT = `allprojects {
  tasks.withType(Test).configureEach { failFast = false; filter.failOnNoMatchingTests = false }
  tasks.register("vetoDownload") {
    doLast { configurations.findAll { it.canBeResolved }.each { it.incoming.artifactView { lenient(true) }.files.files } }
  }
}`;
const FILTERS = `$(printf '%s\\n' {files} | sed 's|.*src/test/[^/]*/||; s|\\.[^./]*$||; s|/|.|g; s|^|--tests |')`;

export const gradle: Stack = async (project) => {
  if (project.find(["{build,settings}.gradle{,.kts}"]).length === 0 || project.paths.has("pom.xml")) return undefined;
  const program = `${project.paths.has("gradlew") ? "sh gradlew" : "gradle"} --no-daemon --console=plain`;
  const offline = (tasks: string): string => `${HOME}\n${program} --offline ${tasks}`;
  const hasLinter = await project.mentions("checkstyle|spotless|spotbugs|pmd|detekt|ktlint", ["**/*.gradle{,.kts}"]);
  return {
    found: "Gradle",
    bootstrap: {
      run: [
        HOME,
        // The sandbox puts the worker's mirror and proxy into the usual home.
        'mkdir -p ~/.gradle "$GRADLE_USER_HOME/init.d" && cp -R ~/.gradle/. "$GRADLE_USER_HOME"',
        `cat > "$GRADLE_USER_HOME/init.d/veto.gradle" <<'END'\n${INIT_SCRIPT}\nEND`,
        `${program} --no-configuration-cache vetoDownload`,
      ].join("\n"),
      inputs: [
        "**/*.gradle",
        "**/*.gradle.kts",
        "**/gradle.properties",
        "**/*.lockfile",
        "gradlew",
        "gradle/**",
        "buildSrc/**",
        "build-logic/**",
      ],
    },
    steps: { build: { run: offline("testClasses") } },
    test: {
      run: offline("--continue test"),
      needs: ["build"],
      report: { format: "junit", path: "**/build/test-results/test/TEST-*.xml" },
      select: offline(`--continue test ${FILTERS}`),
      files: ["**/src/test/**"],
    },
    ...(hasLinter && { offered: { lint: { run: offline("check -x test"), needs: ["build"] } } }),
  };
};
