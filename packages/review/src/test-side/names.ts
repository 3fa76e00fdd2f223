import { posix } from "node:path";
import { type Matcher, matcherOf } from "@veto/globs";
import { LANGUAGES, languageOf } from "@veto/syntax";

/** Some globs that hold in any language, and those of each. They are compiled on first use. */
function among(kind: "tests" | "testLike" | "auxiliary", common: string[]): Matcher {
  const globs = [...common, ...LANGUAGES.flatMap(({ layout }) => layout[kind])];
  return (path) => matcherOf(globs)(path);
}

/** Names that runners take for a test or its data, wherever it lies. */
export const hasTestName = among("tests", ["**/*.snap"]);

/** Names that suggest tests, and that a program may also give to a part of itself. */
export const hasTestLikeName = among("testLike", [
  "**/{test,tests,spec,specs,e2e,testing,fixtures,mocks,snapshots}/**",
  "**/test{-,_,}{util,helper,support,lib}{,s}{/**,.*}",
]);

/** A compiler checks these, and nothing runs them. Selecting one has the runner check the types of the whole project. */
export const isTypeTest = (path: string): boolean => /\.(test-d|tst|spec-d|d)\.[cm]?tsx?$/.test(path);

/** Code beside the program, which its tests are not expected to reach. */
export const isAuxiliary = among("auxiliary", [
  "{,packages/*/,crates/*/}{bench,benches,benchmark,benchmarks,example,examples,demo,demos,doc,docs,scripts}/**",
  "**/.*/**",
  "**/{.*,*.config.*,*.conf.*,*.bench.*,bench.*,benchmark.*}",
]);

export const isManifest = (path: string): boolean =>
  LANGUAGES.some(({ layout }) => layout.manifests.includes(posix.basename(path)));

/** Whether a file of the program may hold tests too. */
export const mayHoldTests = (path: string | undefined): boolean =>
  languageOf(path ?? "")?.layout.isTestItem !== undefined;

const OTHER_CODE = /\.(sh|bash|c|cc|cpp|h|hpp|cs|rb|php|pl|lua|kt|scala|groovy|swift|dart|exs?|astro|pyx|wasm|proto)$/;

export const isCode = (path: string): boolean => languageOf(path) !== undefined || OTHER_CODE.test(path);
