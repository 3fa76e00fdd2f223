import { type Matcher, matcherOf } from "@veto/globs";
import { languageOf } from "@veto/syntax";

/** The globs are compiled on first use, which keeps them out of start-up. */
const among =
  (globs: string[]): Matcher =>
  (path) =>
    matcherOf(globs)(path);

/** Names that runners take for a test or its data, wherever it lies. */
export const hasTestName = among([
  "**/*.{test,spec,test-d,tst}.*",
  "**/{test_*,*_test,conftest}.py",
  "**/*_test.go",
  "**/*.snap",
  "**/{__tests__,__mocks__,__snapshots__,__fixtures__,tap-snapshots,testdata}/**",
  "**/src/test/**/*.{java,kt,groovy,scala}",
  "**/src/test/resources/**",
]);

/** Names that suggest tests, and that a program may also give to a part of itself. */
export const hasTestLikeName = among([
  "**/{test,tests,spec,specs,e2e,testing,fixtures,mocks,snapshots}/**",
  "**/test{-,_,}{util,helper,support,lib}{,s}{/**,.*}",
  "**/{test,tests,test-*,*-test,*_test}.{js,cjs,mjs,ts,cts,mts,py}",
  "**/*{Test,Tests,IT}.java",
]);

/** Code beside the program, which its tests are not expected to reach. */
export const isAuxiliary = among([
  "{,packages/*/,crates/*/}{bench,benches,benchmark,benchmarks,example,examples,demo,demos,doc,docs,scripts}/**",
  "**/.*/**",
  "**/{.*,*.config.*,*.conf.*,*.bench.*,*.stories.*,bench.*,benchmark.*,gulpfile.*,Gruntfile.*}",
  "**/{setup.py,noxfile.py,build.rs}",
]);

const OTHER_CODE =
  /\.(sh|bash|c|cc|cpp|h|hpp|cs|rb|php|pl|lua|kt|scala|groovy|swift|dart|exs?|vue|svelte|astro|pyx|wasm|proto)$/;

export const isCode = (path: string): boolean => languageOf(path) !== undefined || OTHER_CODE.test(path);
