import { readTree, type Tree } from "@veto/git";
import { Changes, isGreen, type Workspace } from "@veto/workspace";
import { isUnaffected } from "./choose.ts";
import type { Finding, ResultStore, Scene } from "./store.ts";

/** A finding of an earlier run, and how a scene differs from the one that it is true of. */
export interface Lead extends Finding {
  changes: Changes;
}

const TREES_TRIED = 16;

/**
 * Finds the earlier results that a review may build on: those of the very tree, of its base, and of the base's
 * ancestors. A test can forge another's result, so single results never come from code that the base has not taken in.
 */
export class Earlier {
  constructor(
    private readonly store: ResultStore,
    private readonly workspace: Workspace,
  ) {}

  /** The nearest that says what it read, or is of the same tree. */
  async nearest(key: string, scene: Scene, tree: Tree): Promise<Lead | undefined> {
    const lineage = await this.workspace.lineage();
    for (const hash of new Set([scene.tree, ...lineage.slice(0, TREES_TRIED)])) {
      const finding = await this.store.find(key, hash);
      if (!finding || (finding.from !== undefined && !lineage.includes(finding.from))) continue;
      const { run, inputs } = finding.result;
      // A change that has failed before is held against its base again.
      if (!isGreen(run) && !lineage.includes(hash)) continue;
      if (inputs || hash === scene.tree) return this.compare(finding, scene, tree);
    }
    return undefined;
  }

  async compare(finding: Finding, scene: Scene, tree: Tree): Promise<Lead> {
    const changes = new Changes()
      .addTrees(await readTree(this.workspace.options.repository.mirror, finding.scene.tree, tree), tree)
      .addListings(finding.scene.git, scene.git)
      .addListings(finding.scene.outputs, scene.outputs);
    return { ...finding, changes };
  }
}

/** Whether all of an earlier result is true of the scene. A failure never is. */
export function holds(lead: Lead): boolean {
  return isGreen(lead.result.run) && readsTheSame(lead);
}

export function readsTheSame({ result: { inputs }, changes }: Lead): boolean {
  return inputs ? isUnaffected(inputs, changes) : changes.isEmpty;
}
