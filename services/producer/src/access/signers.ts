// Which of a review's items a caller may answer: a token by its scope, and a person by the forge's rule.
import { itemsToSignOff, type Manifest, signoffsToWithdraw } from "@veto/core";
import type { Fleet } from "@veto/fleet";
import { isSameLogin, signableItems, withdrawableItems } from "@veto/forge";
import { Refusal } from "../problem.ts";
import type { Identity } from "./tokens.ts";

type Permitted = (fleet: Fleet, caller: Identity, manifest: Manifest, typed: string[] | undefined) => Promise<string[]>;

export const permittedSignoffs: Permitted = async (fleet, { name, forge, operator }, manifest, typed) => {
  const asked = itemsToSignOff(manifest, typed);
  if (forge !== undefined) {
    const { items, refusal } = await signableItems(fleet, manifest, { forge, login: name });
    return narrowed(asked, items, typed, `${name} cannot sign this off: ${refusal}`);
  }
  if (operator || name !== manifest.submitter) return asked;
  throw new Refusal(
    403,
    `${name} submitted this review, and so cannot sign it off. A token of another name with the scope "signoff" can`,
  );
};

export const permittedWithdrawals: Permitted = async (fleet, { name, forge }, manifest, typed) => {
  const held = await signoffsToWithdraw(manifest, typed, fleet.store().tenant(manifest.tenant).signoffs);
  const asked = held.map(({ item }) => item);
  if (forge === undefined) return asked;
  const own = held.filter(({ by }) => isSameLogin(by, name)).map(({ item }) => item);
  const allowed = [...own, ...(await withdrawableItems(fleet, manifest, { forge, login: name }))];
  return narrowed(asked, allowed, typed, "only whoever gave a sign-off, or a maintainer, can withdraw it");
};

/** Items that were named are taken all or not at all. With none named, the caller answers those that they may. */
function narrowed(asked: string[], allowed: string[], typed: string[] | undefined, refusal: string): string[] {
  const items = asked.filter((item) => allowed.includes(item));
  if (items.length === 0 || (typed && items.length < asked.length)) throw new Refusal(403, refusal);
  return items;
}
