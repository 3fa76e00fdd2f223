import { bootstrap } from "./bootstrap.ts";
import { bundle } from "./bundle.ts";
import { coverage } from "./coverage.ts";
import { harness } from "./harness.ts";
import { integrates } from "./integrates.ts";
import { patch } from "./patch.ts";
import { paths } from "./paths.ts";
import { pin } from "./pin.ts";
import { prove } from "./prove.ts";
import { reproduce } from "./reproduce.ts";
import { steps } from "./steps.ts";

/** Every check, in the order in which they run. This list also drives `decide` and the table in docs/checks.md. */
export const CHECKS = [
  bundle,
  patch,
  paths,
  integrates,
  harness,
  bootstrap,
  reproduce,
  steps,
  coverage,
  pin,
  prove,
] as const;
