import { verifyEnvelope } from "@veto/attest";
import { type CommitTask, contentDigest, type Manifest, type Signoff, signoffsChanged, signoffsHeld } from "@veto/core";
import { type Fleet, Intake, keepOpenPulls, recordAudit, signOff, withdrawSignoff } from "@veto/fleet";
import type { Connection, Watch } from "@veto/forge";
import { matcherOf } from "@veto/globs";
import { Tenants } from "@veto/producer";
import type { TenantStore } from "@veto/store";

/** The fleet, as one watched repository uses it. */
export class Reviews {
  readonly #fleet: Fleet;
  readonly #connection: Connection;
  readonly #watch: Watch;
  readonly #publicUrl: string;
  readonly #intake: Intake;
  readonly #tenants: Tenants;
  #keys = new Map<string | undefined, string>();

  constructor(fleet: Fleet, connection: Connection, watch: Watch, publicUrl: string) {
    this.#fleet = fleet;
    this.#connection = connection;
    this.#watch = watch;
    this.#publicUrl = publicUrl;
    this.#intake = new Intake(fleet);
    this.#tenants = new Tenants(fleet);
  }

  /** Does nothing if a review with this id exists. */
  async submit(task: CommitTask & { id: string }): Promise<void> {
    const { tenant, name } = this.#connection;
    const { id } = task;
    if (await this.#store().review(id)) return;
    const settings = await this.#tenants.get(tenant);
    const minimum_policy = settings.minimum_policy ?? undefined;
    const accepted_at = new Date().toISOString();
    const assignment = { id, tenant, submitter: `forge:${name}`, accepted_at, task, minimum_policy };
    const admission = await this.#intake.admit(settings, [{ assignment, digest: contentDigest(task) }]);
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

  async signOff(manifest: Manifest, signoff: { by: string; why: string; items: string[] }): Promise<void> {
    await signOff(this.#fleet, manifest, signoff);
  }

  async withdraw(
    manifest: Manifest,
    withdrawal: { by: string; why: string | undefined; items: string[] },
  ): Promise<void> {
    await withdrawSignoff(this.#fleet, manifest, withdrawal);
  }

  /** The sign-offs that hold now for a review's items. */
  signoffs(manifest: Manifest): Promise<Signoff[]> {
    return signoffsHeld(manifest, this.#store().signoffs);
  }

  /** Whether a sign-off has been given or withdrawn since the review was signed, as on the page. */
  async isOutdated(id: string): Promise<boolean> {
    const manifest = await this.manifest(id);
    return manifest !== undefined && signoffsChanged(manifest, this.#store().signoffs);
  }

  /** `atMs` is the event's own time, so that a repeat after a kill is the same entry. */
  async audit({ atMs, ...entry }: Omit<Parameters<typeof recordAudit>[2], "at"> & { atMs: number }): Promise<void> {
    const at = new Date(atMs).toISOString();
    await recordAudit(this.#fleet, this.#connection.tenant, { ...entry, repo: this.#watch.address, at });
  }

  /** The questions of any other pull request leave the inbox. */
  keepOpen(numbers: number[]): Promise<void> {
    const { tenant, forge, address } = this.#watch;
    return keepOpenPulls(this.#fleet.redis, { tenant, forge, repo: address, numbers });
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
