import type { CHECKS } from "@veto/core";
import { account } from "../account/account.ts";
import { compare } from "../behaviour/compare.ts";
import { bootstrap } from "./bootstrap.ts";
import { bundle } from "./bundle.ts";
import { canary } from "./canary.ts";
import type { Check, Contexts } from "./check.ts";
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

type Row = (typeof CHECKS)[number];

/** The code of each row of CHECKS. */
export const IMPLEMENTATIONS: { [Rule in Row as Rule["name"]]: Check<Contexts[Rule["needs"]]> } = {
  bundle,
  patch,
  paths,
  integrates,
  harness,
  secrets,
  bootstrap,
  reproduce,
  tests: steps,
  coverage,
  contract,
  prove,
  canary,
  tricks,
  held_out: heldOut,
  compare,
  mutants,
  account,
};
