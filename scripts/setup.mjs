// Makes a checkout ready to run. With --tests, also gets the programs that only the tests need.
// Imports nothing from node_modules, which may not exist yet.
import { installDependencies } from "./setup/dependencies.mjs";
import { FOR_TESTS, installPrograms, TO_RUN } from "./setup/programs.mjs";
import { turbo } from "./setup/run.mjs";

try {
  installDependencies();
  turbo("//#build");
  installPrograms(process.argv.includes("--tests") ? [...TO_RUN, ...FOR_TESTS] : TO_RUN);
} catch (error) {
  console.error(`setup: ${error.message}`);
  process.exitCode = 1;
}
