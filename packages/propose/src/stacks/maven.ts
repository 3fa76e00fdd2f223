import { findProgram } from "@veto/installation";
import type { Project } from "../project.ts";
import { type BootstrapProposal, DOWNLOADS, type Stack } from "../proposal.ts";

/** Surefire takes the path of a class below its source folder. */
const CLASSES = `$(printf '%s\\n' {files} | sed 's|.*src/test/[^/]*/||; s|\\.[^./]*$||' | paste -sd, -)`;
const MAY_MATCH_NOTHING = "-Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false";
const POMS = ["**/pom.xml", "!**/src/**"];
/** Up to the phase `test`, these read nothing but the classes that they are given. */
const PLAIN_PLUGIN =
  /^(maven-(compiler|surefire|failsafe|resources|enforcer|jar|war|shade|assembly|bundle|source|javadoc|site|gpg|release|deploy|install|clean)|(jacoco|nexus-staging|central-publishing|spring-boot|versions)-maven)-plugin$/;
/** The compiler and Surefire download their parts only once they have a class to work on. */
const STAND_INS = `for pom in $(find . -name pom.xml); do
  for set in main test; do
    folder="\${pom%pom.xml}src/$set/java" && mkdir -p "$folder" && echo "public class Veto\${set}Test {}" > "$folder/Veto\${set}Test.java"
  done
done`;

export const maven: Stack = async (project, env) => {
  if (!project.paths.has("pom.xml")) return undefined;
  const needsWrapper = project.paths.has("mvnw") && findProgram("mvn", env) === undefined;
  const program = needsWrapper ? `MAVEN_USER_HOME="${DOWNLOADS}/mvnw" sh mvnw` : "mvn";
  const mvn = `${program} --batch-mode -Dmaven.repo.local="${DOWNLOADS}/maven"`;
  // Without the flag, a failed test leaves the later modules unrun.
  const test = `${mvn} --offline test -Dmaven.test.failure.ignore=true`;
  return {
    found: "Maven",
    bootstrap: await proposeDownload(project, mvn),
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

async function proposeDownload(project: Project, mvn: string): Promise<BootstrapProposal> {
  const about = "Maven downloads a plugin's parts only when it runs, so this builds a copy and runs no test.";
  const copy = "rm -rf ~/copy && cp -R . ~/copy";
  // Code that does not compile is the build step's to report.
  const build = `${mvn} --file ~/copy/pom.xml test -Dtest='*#none' ${MAY_MATCH_NOTHING} -Dmaven.compiler.failOnError=false`;
  let poms = "";
  for (const path of project.find(POMS)) poms += await project.read(path);
  const plugins = [...poms.matchAll(/<artifactId>\s*([\w.-]+-plugin)\s*</g)].map(([, name = ""]) => name);
  const unusual = plugins.find((name) => !PLAIN_PLUGIN.test(name)) ?? /\w*[sS]ourceDirectory/.exec(poms)?.[0];
  if (unusual) {
    const why = `bootstrap.inputs is not set, since with ${unusual} the download needs the real sources.`;
    return { run: `${copy} && ${build}`, notes: [about, why] };
  }
  return {
    run: `${copy} && (cd ~/copy && ${STAND_INS}) &&\n${build}`,
    inputs: ["**/pom.xml", ".mvn/**", "mvnw"],
    notes: [about],
  };
}
