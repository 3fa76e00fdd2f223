import { code, findSigners, findSignoffRight, findWithdrawable } from "@veto/forge";
import type { Context } from "../context.ts";
import { takeOut } from "../queue/membership.ts";
import type { Request } from "./request.ts";
import { requestReview, shownRun } from "./review.ts";

/** Signs off those of the offered items that the comment's author may. */
export async function signOff(
  context: Context,
  request: Request,
  command: { code: string | undefined; why: string },
): Promise<string | undefined> {
  const { tracked, comment } = request;
  const { pull, offer } = tracked;
  const manifest = offer && (await context.reviews.manifest(offer.review));
  if (!offer || !manifest) return "this comment showed nothing to sign off; read it again";
  const place = { repo: context.repo, connection: context.forge };
  const signers = new Map([...(await findSigners(place, manifest))].filter(([item]) => offer.items.includes(item)));
  const { items, refusal } = await findSignoffRight(place, { pull, login: comment.author, signers }, code);
  if (items.length === 0) return refusal;
  if (!wasRead(request, command.code))
    return "the items are not those that it was written for; read them, and give their code";
  if (command.why === "" || command.why === "WHY") {
    return `it must give the reason, as in \`/veto signoff ${offer.code} Parcels now round down\``;
  }
  const given = await context.reviews.signoffs(manifest);
  const open = items.filter((item) => !given.some((signoff) => signoff.item === item));
  if (open.length > 0) await context.reviews.signOff(manifest, { by: comment.author, why: command.why, items: open });
  requestReview(context, tracked, { follows: offer.review });
  return refusal;
}

/** With no code, the reader can have seen nothing but the first offer, and what is left of it. */
function wasRead({ tracked, comment, own }: Request, given: string | undefined): boolean {
  const { offer, firstItems = [] } = tracked;
  if (!offer || !own || given !== undefined) return given !== undefined && given === offer?.code;
  const isOnShow =
    shownRun(tracked)?.id === offer.review ||
    tracked.run?.follows === offer.review ||
    tracked.next?.follows === offer.review;
  const isAsAtFirst = offer.items.every((item) => firstItems.includes(item));
  return (
    isOnShow &&
    isAsAtFirst &&
    tracked.sending === undefined &&
    comment.createdAtMs >= (offer.sinceMs ?? own.updatedAtMs)
  );
}

export async function withdraw(
  context: Context,
  { tracked, comment }: Request,
  why: string,
): Promise<string | undefined> {
  const { reviews, repo } = context;
  const manifest = tracked.withItems === undefined ? undefined : await reviews.manifest(tracked.withItems);
  const given = manifest ? await reviews.signoffs(manifest) : [];
  if (!manifest || given.length === 0) return "nothing is signed off";
  const items = await findWithdrawable(repo, comment.author, given);
  if (items.length === 0) {
    const signers = [...new Set(given.map(({ by }) => code(by)))].join(", ");
    return `only whoever gave a sign-off (${signers}), or a maintainer, can withdraw it`;
  }
  await reviews.withdraw(manifest, { by: comment.author, why: why || undefined, items });
  takeOut(context, tracked.pull.number, "cancelled", `${code(comment.author)} withdrew a sign-off.`);
  requestReview(context, tracked, { follows: manifest.id });
  return undefined;
}
