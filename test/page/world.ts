// What the tests share. The default tenant's history is only read; a test that changes something has its own tenant.
import { VetoClient } from "@veto/client";
import type { Browser } from "playwright-core";
import { startFleet } from "../support/fleet.ts";
import { launchBrowser, openPage } from "./browser.ts";
import { fillHistory } from "./history.ts";
import { openSeeder } from "./seeder.ts";

export let browser: Browser;
export let fleet: Awaited<ReturnType<typeof startFleet>>;
export let seeder: Awaited<ReturnType<typeof openSeeder>>;
export let history: Awaited<ReturnType<typeof fillHistory>>;

export async function startWorld() {
  [browser, fleet] = await Promise.all([launchBrowser(), startFleet({ env: { VETO_WORKER_LABELS: "gpu,linux" } })]);
  seeder = await openSeeder(fleet);
  history = await fillHistory(fleet.client, fleet.data);
}

export async function stopWorld() {
  seeder?.close();
  await Promise.all([browser?.close(), fleet?.stop()]);
}

let tenants = 0;

/** A new tenant, which starts empty. */
export async function team({ scopes = ["read", "submit"], repos = [] } = {}) {
  const tenant = `team-${++tenants}`;
  await fleet.client.setTenant(tenant, { allowed_repos: repos });
  async function colleague(name, scopes) {
    const { id, token } = await fleet.client.createToken({ name, tenant, scopes });
    return { tokenId: id, token, client: new VetoClient({ url: fleet.url, token }) };
  }
  return { tenant, colleague, ...(await colleague("kiosk", scopes)), ...seeder.of(tenant) };
}

/** Opens a route in a profile that is signed in, or with `token: null` in one that is not. */
export function visit(route, { token = fleet.token, ...options } = {}) {
  const localStorage = token === null ? [] : [{ name: "veto.token.v1", value: token }];
  const storageState = { cookies: [], origins: [{ origin: fleet.url, localStorage }] };
  return openPage(browser, `${fleet.url}/#${route}`, { storageState, ...options });
}

export const go = (page, route) => page.goto(`${fleet.url}/#${route}`);
export const reviewRoute = (id) => `/reviews/${encodeURIComponent(id)}`;

/** The page of one seeded review. */
export async function visitSeeded(fields, options = {}) {
  const { token, seed } = await team();
  await seed({ id: "seeded", ...fields });
  return visit(reviewRoute("seeded"), { token, ...options });
}
