import { steeredBy } from "../../harness/harness.ts";
import { matching, settings, tool } from "../../harness/tools.ts";
import { NEVER } from "../../tree.ts";

/** The settings of Maven's test runners, whose versions may change freely. */
function testPluginsIn(pom: string): string[] {
  return pom
    .split(/<\/?plugin>/)
    .filter((part) => /maven-(surefire|failsafe)-plugin/.test(part))
    .map((part) => part.replace(/<version>[^<]*<\/version>|\s/g, ""));
}

const FILES = [
  "**/{junit-platform.properties,checkstyle.xml}",
  "**/src/test/resources/META-INF/services/**",
  ".mvn/{*.config,extensions.xml}",
];
const PARTS = [
  settings(/^pom\.xml$/, testPluginsIn),
  settings(/^pom\.xml$/, matching(/<(skipTests|maven\.test\.[\w.]+|testSourceDirectory)>[^<]*/g)),
  settings(/\.gradle(\.kts)?$/, matching(/^(?:tasks\b.*[tT]est|test\b).*(?:\r?\n[ \t].*)*/gm)),
];

/** No command is plain, since a build's plugins may run anything. */
export const harness = steeredBy([tool(/\b(mvnw?|gradlew?)\b/, FILES, PARTS)], NEVER);
