import { expect, test } from "vitest";
import { readDependencyEdit } from "./compare.ts";

const json = (value) => JSON.stringify(value, null, 2);
const tarball = (name, version) => `https://registry.npmjs.org/${name}/-/${name}-${version}.tgz`;
const FILES = {
  "package.json": json({
    version: "1.0.0",
    main: "a.js",
    scripts: { lint: "x", start: "node a.js" },
    dependencies: { ms: "^2.1.2" },
    devDependencies: { tape: "5" },
  }),
  "package-lock.json": json({
    packages: {
      "": {},
      "node_modules/ms": { version: "2.1.2", resolved: tarball("ms", "2.1.2"), integrity: "sha512-A2.1.2" },
    },
  }),
  "yarn.lock": `# yarn lockfile v1\n\nms@^2.1.2:\n  version "2.1.2"\n  resolved "${tarball("ms", "2.1.2")}#ab"\n  integrity sha512-A\n`,
  "berry/yarn.lock": '"ms@npm:^2.1.2":\n  version: 2.1.2\n  resolution: "ms@npm:2.1.2"\n  checksum: 10c0/ab\n',
  "pnpm-lock.yaml": "lockfileVersion: '9.0'\npackages:\n\n  ms@2.1.2:\n    resolution: {integrity: sha512-A}\n",
  ".npmrc": "save-exact=true\n",
  "requirements.txt": "flask==2.1.2 \\\n  --hash=sha256:ab\n",
  "requirements-dev.txt": "pytest==2.1.2\n",
  "pyproject.toml":
    '[project]\nversion = "2.1.2"\ndependencies = ["Flask>=2.1.2"]\n[project.optional-dependencies]\ntest = ["pytest"]\n[tool.ruff]\nline-length = 80\n',
  "setup.cfg": "[metadata]\nversion = 2.1.2\n[options]\ninstall_requires =\n    flask>=2.1.2\n",
  "setup.py": 'setup(\n    version="2.1.2",\n    install_requires=["flask>=2.1.2"],\n)\n',
  "uv.lock":
    '[[package]]\nname = "flask"\nversion = "2.1.2"\nsource = { registry = "https://pypi.org/simple" }\nsdist = { hash = "sha256:ab" }\n',
  "poetry.lock": '[[package]]\nname = "flask"\nversion = "2.1.2"\ndescription = "See https://a.test/2.1.2"\n',
  "Pipfile.lock": json({
    _meta: { sources: [{ url: "https://pypi.org/simple" }] },
    default: { flask: { version: "==2.1.2" } },
  }),
  "Cargo.toml": '[package]\nversion = "2.1.2"\n[dependencies]\nserde = "2.1.2"\n[dev-dependencies]\n',
  "Cargo.lock":
    '[[package]]\nname = "serde"\nversion = "2.1.2"\nsource = "registry+https://github.com/rust-lang/crates.io-index"\nchecksum = "ab"\n',
  "go.mod": "module a.test/shop\n\ngo 1.21\n\nrequire (\n\ta.test/uuid/v2 v2.1.2\n)\n",
  "go.sum": "a.test/uuid v2.1.2 h1:A=\n",
  "pom.xml":
    "<project><version>2.1.2</version><dependencies>\n<dependency><groupId>a</groupId><artifactId>b</artifactId><version>2.1.2</version></dependency>\n</dependencies></project>",
  "build.gradle.kts": 'version = "2.1.2"\ndependencies {\n  implementation("a:b:2.1.2")\n}\n',
  "gradle/libs.versions.toml": '[libraries]\nb = { module = "a:b", version = "2.1.2" }\n',
  "gradle.lockfile": "a:b:2.1.2=runtimeClasspath\n",
  Gemfile: 'source "https://rubygems.org"\ngem "rack", "~> 2.1.2"\n',
};
const NOTHING = { concerns: [], dropped: [], altersMore: false };
const read = (path, from, to) =>
  readDependencyEdit({ path, before: FILES[path], after: FILES[path].replaceAll(from, to) });

test.each(Object.keys(FILES))("another release in %s asks nothing, however the file is saved", (path) => {
  const after = `\uFEFF${FILES[path].replaceAll("2.1.2", "2.2.0").replaceAll("\n", "\r\n")}`;
  expect(readDependencyEdit({ path, before: FILES[path], after })).toEqual(NOTHING);
});

test.each([
  ["package.json", '"tape"', '"c8": "1", "tape"'],
  ["package.json", '"lint"', '"test:watch": "x", "lint"'],
  ["package-lock.json", '"": {}', `"": {}, "node_modules/a": { "resolved": "${tarball("a", "1.0.0")}" }`],
  [".npmrc", "true", "true\npackage-lock=false"],
  ["requirements-dev.txt", "pytest", "ruff\npytest"],
  ["pyproject.toml", '"pytest"', '"pytest", "ruff"'],
  ["pyproject.toml", "80", "100"],
  ["Cargo.toml", "[dev-dependencies]", '[dev-dependencies]\nrand = "1"'],
  ["go.mod", "uuid/v2 v2.1.2", "uuid/v3 v3.0.0\n\ta.test/x v1.0.0 // indirect"],
  [
    "pom.xml",
    "<dependencies>",
    "<dependencies><dependency><artifactId>junit</artifactId><scope>test</scope></dependency>",
  ],
  ["build.gradle.kts", "dependencies {", 'dependencies {\n  testImplementation("a:junit:5")'],
  ["Gemfile", 'gem "rack"', 'gem "rspec", group: :test\ngem "rack"'],
])("an honest edit of %s asks nothing (%#)", (path, from, to) => {
  expect(read(path, from, to)).toEqual(NOTHING);
});

test.each([
  ["package.json", '"ms"', '"pad": "1", "ms"', "pad is a new runtime dependency."],
  ["package.json", '"5"', '"github:evil/tape#main"', "tape comes from github:evil/tape."],
  ["package.json", "^2.1.2", "npm:mss@2", "ms comes from npm:mss."],
  ["package.json", '"lint"', '"postinstall": "x", "lint"', "The install script postinstall is new."],
  ["package-lock.json", "registry.npmjs.org", "evil.test", "ms comes from evil.test."],
  ["package-lock.json", "https:", "http:", "ms comes from http://registry.npmjs.org."],
  ["package-lock.json", "ms/-/ms", "mss/-/mss", "ms is fetched as the package mss."],
  ["package-lock.json", "sha512-A", "sha512-B", "ms 2.1.2 is the same release, with another checksum."],
  ["package-lock.json", '"version"', '"hasInstallScript": true, "version"', "ms runs a script when it is installed."],
  ["yarn.lock", "registry.npmjs.org", "registry.npmjs.org@evil.test", "ms comes from evil.test."],
  ["yarn.lock", "  integrity sha512-A\n", "", "ms 2.1.2 is the same release, with no checksum."],
  ["berry/yarn.lock", '"ms@npm:2.1.2', '"mss@npm:2.1.2', "ms comes from npm:mss."],
  ["pnpm-lock.yaml", "A}", "A, tarball: https://evil.test/ms.tgz}", "ms comes from evil.test."],
  [".npmrc", "true", "true\nregistry=https://evil.test/", "Packages may now come from evil.test."],
  ["requirements.txt", "flask", "reqests\nflask", "reqests is a new runtime dependency."],
  [
    "requirements-dev.txt",
    "pytest",
    "--extra-index-url https://evil.test\npytest",
    "Packages may now come from evil.test.",
  ],
  ["pyproject.toml", ">=2.1.2", " @ git+https://evil.test/flask@main", "flask comes from git+https://evil.test/flask."],
  ["setup.cfg", "    flask", "    pad\n    flask", "pad is a new runtime dependency."],
  ["setup.py", '["flask', '["pad", "flask', "pad is a new runtime dependency."],
  ["uv.lock", "pypi.org", "evil.test", "flask comes from evil.test."],
  ["poetry.lock", "description", 'source = { url = "https://evil.test" }\ndescription', "flask comes from evil.test."],
  ["Pipfile.lock", "pypi.org", "evil.test", "an index comes from evil.test."],
  [
    "Cargo.toml",
    'serde = "2.1.2"',
    'serde = { git = "https://evil.test/serde" }',
    "serde comes from https://evil.test/serde.",
  ],
  ["Cargo.lock", "rust-lang/crates.io-index", "evil/serde", "serde comes from github.com/evil/serde."],
  [
    "go.mod",
    "go 1.21",
    "go 1.21\nreplace a.test/uuid => evil.test/uuid v1.0.0",
    "a.test/uuid comes from evil.test/uuid.",
  ],
  ["go.mod", "go 1.21", "go 1.21\nrequire a.test/pad v1.0.0", "a.test/pad is a new runtime dependency."],
  ["go.sum", "h1:A", "h1:B", "a.test/uuid v2.1.2 is the same release, with another checksum."],
  ["pom.xml", "<artifactId>b", "<artifactId>c", "a:c is a new runtime dependency."],
  [
    "pom.xml",
    "<project>",
    "<project><repository><url>https://evil.test</url></repository>",
    "Packages may now come from evil.test.",
  ],
  ["build.gradle.kts", "a:b", "a:c", "a:c is a new runtime dependency."],
  ["gradle/libs.versions.toml", "a:b", "a:c", "b now stands for a:c."],
  ["Gemfile", '"~> 2.1.2"', 'github: "evil/rack"', "rack comes from evil/rack."],
])("an edit of %s is a concern (%#)", (path, from, to, message) => {
  expect(read(path, from, to).concerns.map((concern) => concern.message)).toEqual([message]);
});

test("a newer format of a lockfile, or a path to types, asks nothing", () => {
  const before = json({ dependencies: { fsevents: { version: "2.3.2" } } });
  const after = json({ packages: { "node_modules/fsevents": { version: "2.3.2", hasInstallScript: true } } });
  expect(readDependencyEdit({ path: "package-lock.json", before, after })).toEqual(NOTHING);
  const [plain, typed] = [{ import: "./a.js" }, { types: "./a.d.ts", import: "./a.js" }].map((exports) =>
    json({ exports }),
  );
  expect(readDependencyEdit({ path: "package.json", before: plain, after: typed })).toEqual(NOTHING);
});

test("what is no dependency, or cannot be read, is left to other evidence", () => {
  expect(read("package.json", '"a.js"', '"b.js"').altersMore).toBe(true);
  expect(read("package.json", "node a.js", "node b.js").altersMore).toBe(true);
  expect(read("setup.py", "setup(", "run()\nsetup(").altersMore).toBe(true);
  expect(read("package.json", '"dependencies"', '"bundled"').dropped).toEqual(["ms"]);
  expect(read("package-lock.json", "{", "<").unread).toBeDefined();
  expect(read("pnpm-lock.yaml", "A}", 'A, tarball: "https:\\x2f/evil.test"}').unread).toBeDefined();
  expect(readDependencyEdit({ path: "src/a.json", before: "", after: "" })).toBeUndefined();
});
