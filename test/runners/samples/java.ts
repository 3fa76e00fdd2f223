const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const POM = `<project>
<modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>${plugin("resources", "3.3.0")}${plugin("compiler", "3.10.1")}${plugin("surefire", "2.22.3")}</plugins></build>
</project>`;
const testClass = (name, body) => ({
  [`src/test/java/shop/${name}.java`]: `package shop;\n\nimport org.junit.*;\n\npublic class ${name} {\n${body}}\n`,
});
const JARS = "/usr/share/java";
/** Debian has JaCoCo's library, but not its Maven plugin. */
const REPORT = `import java.io.File;
class Report {
  public static void main(String[] none) throws Exception {
    var run = new org.jacoco.core.tools.ExecFileLoader();
    run.load(new File("jacoco.exec"));
    var coverage = new org.jacoco.core.analysis.CoverageBuilder();
    new org.jacoco.core.analysis.Analyzer(run.getExecutionDataStore(), coverage).analyzeAll(new File("target/classes"));
    var report = new org.jacoco.report.xml.XMLFormatter().createVisitor(System.out);
    report.visitInfo(java.util.List.of(), run.getExecutionDataStore().getContents());
    report.visitBundle(coverage.getBundle("shop"), null);
    report.visitEnd();
  }
}`;

export const JAVA_SAMPLES = {
  surefire: {
    // It needs Debian's libjacoco-java. The plugins are copied, since Maven writes to its repository.
    prepare: `cp -RL /usr/share/maven-repo .m2; unzip -p ${JARS}/org.jacoco.agent.jar jacocoagent.jar > agent.jar`,
    files: {
      "pom.xml": POM,
      "Report.java": REPORT,
      "src/main/java/shop/Calc.java":
        "package shop;\n\npublic class Calc {\n  static int add(int a, int b) {\n    return a - b;\n  }\n\n  static int abs(int a) {\n    return a < 0 ? -a : a;\n  }\n}\n",
      ...testClass(
        "CalcTest",
        `  static int runs;

  @Test public void adds() {
    Assert.assertEquals(5, Calc.add(2, 3));
  }

  @Test public void settles() {
    Assert.assertTrue(++runs > 1);
  }

  @Test public void passes() {}

  @Ignore @Test public void divides() {}
`,
      ),
      ...testClass(
        "TillTest",
        '  @BeforeClass public static void open() {\n    throw new IllegalStateException("no till");\n  }\n\n  @Test public void sells() {}\n',
      ),
    },
    runs: {
      "junit/surefire":
        "mvn -o -B -Dmaven.repo.local=.m2 -Dsurefire.rerunFailingTestsCount=1 -DargLine=-javaagent:agent.jar=includes=shop.* test >&2; sed '/<property /d' target/surefire-reports/TEST-*.xml",
      "jacoco/maven": `java -cp '${JARS}/*' Report.java`,
    },
  },
};
