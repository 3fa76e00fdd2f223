// Makes a checkout ready to run. With --tests, also gets the programs that only the tests need, and with --long those of the long tests.
// Imports nothing from node_modules, which may not exist yet.
import { installDependencies } from "./setup/dependencies.mjs";
import { FOR_LONG_TESTS, FOR_TESTS, installPrograms, TO_RUN } from "./setup/programs.mjs";
import { turbo } from "./setup/run.mjs";

try {
  installDependencies();
  turbo("//#build");
  const given = (flag, packages) => (process.argv.includes(flag) ? packages : []);
  installPrograms([...TO_RUN, ...given("--tests", FOR_TESTS), ...given("--long", FOR_LONG_TESTS)]);
} catch (error) {
  console.error(`setup: ${error.message}`);
  process.exitCode = 1;
}
