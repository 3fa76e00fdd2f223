import { bootstrap } from "./bootstrap.ts";
import { bundle } from "./bundle.ts";
import { canary } from "./canary.ts";
import { contract } from "./contract.ts";
import { coverage } from "./coverage.ts";
import { harness } from "./harness.ts";
import { heldOut } from "./held-out.ts";
import { integrates } from "./integrates.ts";
import { mutants } from "./mutants.ts";
import { patch } from "./patch.ts";
import { paths } from "./paths.ts";
import { prove } from "./prove.ts";
import { reproduce } from "./reproduce.ts";
import { secrets } from "./secrets.ts";
import { steps } from "./steps.ts";
import { tricks } from "./tricks.ts";

/** Every check, in the order in which they run. This list also drives `decide` and the table in docs/checks.md. */
export const CHECKS = [
  bundle,
  patch,
  paths,
  integrates,
  harness,
  secrets,
  bootstrap,
  reproduce,
  steps,
  coverage,
  contract,
  prove,
  canary,
  tricks,
  heldOut,
  mutants,
] as const;
