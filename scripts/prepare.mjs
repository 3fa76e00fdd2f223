// npm runs this before it packs Veto, and in the clone that it makes to install Veto from a git URL.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { installDependencies } from "./setup/dependencies.mjs";
import { ROOT, run } from "./setup/run.mjs";

installDependencies();
run(process.execPath, ["scripts/build.mjs"]);
undoGlobalLink();

/**
 * `npm install --global git+…` hands its flag down to the install in the clone, which then links the global folder to
 * the clone. The package would be unpacked through that link and deleted with the clone: exit 0, and no command.
 */
function undoGlobalLink() {
  const prefix = process.env.npm_config_global_prefix;
  // The link of `npm link` or `npm install --global .` is meant to stay.
  if (!prefix || !basename(ROOT).startsWith("git-clone")) return;
  const installed = join(prefix, "lib/node_modules/veto");
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(installed) !== realpathSync(ROOT)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}
