import { toolsFolder } from "@veto/installation";

/** Where `npm test` links the programs that it installs. */
export const TOOLS_FOLDER = toolsFolder(process.env);
