import type { Freeze } from "@veto/core";
import type { Service } from "@veto/fleet";
import type { Connection, ForgeRepository, LandingClone, Watch } from "@veto/forge";
import type { ForgeMetrics } from "./metrics.ts";
import type { Reviews } from "./reviews.ts";
import type { State } from "./state.ts";

/** What the steps for one repository work with. */
export interface Context {
  forge: Connection;
  watch: Watch;
  repo: ForgeRepository;
  clone: LandingClone;
  defaultBranch: string;
  state: State;
  reviews: Reviews;
  metrics: ForgeMetrics;
  log: Service["log"];
  backoffMs: number;
  /** Once it aborts, no new step starts. */
  stopping: AbortSignal;
  /** Throws unless this process still holds the repository. Nothing goes to the forge that was not saved first. */
  save(): Promise<void>;
  /** The branches that have been read since they may last have moved. */
  branches: Map<string, Awaited<ReturnType<ForgeRepository["branch"]>>>;
  /** For each trusted branch, the tip that was last looked at, and whether that has a policy file. */
  policies: Map<string, { tip: string; isPresent: boolean }>;
  /** As they were last read. */
  freezes: Freeze[];
  readFreezes(): Promise<void>;
}
