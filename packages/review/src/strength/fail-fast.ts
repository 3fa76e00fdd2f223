/**
 * The command, told to stop at its first failed test where the runner still writes its report then. One failure settles a
 * mutant's fate, and a mutant that makes many tests wait for their time limit would cost several runs of the suite.
 */
export function failingFast(command: string): string {
  if (/\bpy\.?test\b/.test(command)) return `export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --exitfirst"\n${command}`;
  return command.includes("--outputFile.junit") ? command.replaceAll("--bail=0", "--bail=1") : command;
}
