import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Other systems' own schemas and vectors. They are not part of this repository, so tests use them where present. */
export const SHARED = fileURLToPath(new URL("../../../../../shared/", import.meta.url));
export const hasShared = existsSync(SHARED);
