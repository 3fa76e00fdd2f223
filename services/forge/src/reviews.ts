import { verifyEnvelope } from "@veto/attest";
import { type CommitTask, contentDigest, giveSignoff, type Manifest, signoffsOn } from "@veto/core";
import { type Fleet, Intake } from "@veto/fleet";
import type { Connection } from "@veto/forge";
import { matcherOf } from "@veto/globs";
import { Tenants } from "@veto/producer";
import type { TenantStore } from "@veto/store";

/** The fleet, as one forge's tenant uses it. */
export class Reviews {
  readonly #fleet: Fleet;
  readonly #connection: Connection;
  readonly #publicUrl: string;
  readonly #intake: Intake;
  readonly #tenants: Tenants;
  #keys = new Map<string | undefined, string>();

  constructor(fleet: Fleet, connection: Connection, publicUrl: string) {
    this.#fleet = fleet;
    this.#connection = connection;
    this.#publicUrl = publicUrl;
    this.#intake = new Intake(fleet);
    this.#tenants = new Tenants(fleet);
  }

  /** Does nothing if a review with this id exists. */
  async submit(task: CommitTask & { id: string }): Promise<void> {
    const { tenant, name } = this.#connection;
    const { id } = task;
    if (await this.#store().review(id)) return;
    const assignment = { id, tenant, submitter: `forge:${name}`, accepted_at: new Date().toISOString(), task };
    const admission = await this.#intake.admit(await this.#tenants.get(tenant), [
      { assignment, digest: contentDigest(task) },
    ]);
    // A conflict is the same review under an older title or priority.
    if ("conflictAt" in admission) return;
    if (!("states" in admission)) throw new Error(`the tenant ${tenant} is at its limit of tasks`);
    if (admission.states[0] === "new") this.#fleet.service.log.info({ id, tenant, series: task.series }, "accepted");
  }

  async cancel(id: string): Promise<void> {
    await this.#intake.cancel(this.#connection.tenant, id, "the pull request or its merge queue has changed");
  }

  /** Undefined until the review is done. Throws VerificationError unless one of the fleet's keys signed it. */
  async manifest(id: string): Promise<Manifest | undefined> {
    const { envelope } = (await this.#store().review(id)) ?? {};
    if (!envelope) return undefined;
    if (!this.#keys.has(envelope.signatures[0]?.keyid)) {
      this.#keys = new Map((await this.#fleet.store().keys()).map(({ keyid, pem }) => [keyid, pem]));
    }
    return verifyEnvelope(envelope, [...this.#keys.values()]);
  }

  async signOff(id: string, signoff: { by: string; why: string; items: string[] }): Promise<void> {
    const manifest = await this.manifest(id);
    if (manifest) await giveSignoff(manifest, signoff, this.#store().signoffs);
  }

  /** Whether one of a review's open items has been signed off since, as with `veto signoff`. */
  async isAnswered(id: string): Promise<boolean> {
    const manifest = await this.manifest(id);
    const items = manifest?.signoff?.needed.map(({ item }) => item) ?? [];
    return manifest !== undefined && (await signoffsOn(manifest, items, this.#store().signoffs)).length > 0;
  }

  /** Whether the tenant trusts this branch's policy. */
  async trusts(branch: string): Promise<boolean> {
    const { trusted_branches } = await this.#tenants.get(this.#connection.tenant);
    const named = trusted_branches.filter((name) => name !== "HEAD");
    return matcherOf(named.map((name) => (name.startsWith("refs/") ? name : `refs/heads/${name}`)))(
      `refs/heads/${branch}`,
    );
  }

  urlOf(id: string): string {
    return `${this.#publicUrl}/#/reviews/${id}`;
  }

  #store(): TenantStore {
    return this.#fleet.store().tenant(this.#connection.tenant);
  }
}
