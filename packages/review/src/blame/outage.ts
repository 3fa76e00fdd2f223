import { named } from "@veto/core";
import type { Run } from "@veto/workspace";

const SEARCHED_BYTES = 2 ** 18;
/** How installers say that a server is failing or cannot be reached. A package that does not exist is none of these. */
const OUTAGE = new RegExp(
  [
    /\bE(?:5\d\d|429|CONNRESET|CONNREFUSED|TIMEDOUT|AI_AGAIN|NETUNREACH|HOSTUNREACH|SOCKETTIMEDOUT)\b/,
    /\b(?:HTTP(?:\/[\d.]+)?|status(?: code)?|error|response|code|got|ERR_PNPM_FETCH)[ :=_(]{1,3}(?:50[0234]|429)\b/,
    /\bService (?:Temporarily )?Unavailable|\bBad Gateway|\bGateway Time-?out|\bToo Many Requests|\btoo many 50\d error/,
    /\bconnection (?:refused|reset|timed out)|\bsocket hang up|\bTLS handshake timeout|\bTemporary failure in name resolution/,
    /\bFailed to connect to |\bspurious network error|\bRead timed out/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

/**
 * Why a failed install is the network's doing. `needed` are the hosts that the base's install asks for, if it passed:
 * trouble with other hosts alone comes from what the change has added.
 */
export function outageIn({ hosts, log }: Run, needed?: readonly string[]): string | undefined {
  const { refused = [], failed = [] } = hosts ?? {};
  const isNeeded = (host: string): boolean => needed?.includes(host) ?? true;
  if (failed.some(isNeeded)) return `${named(failed.filter(isNeeded))} did not answer as it should`;
  if (!needed && refused.length > 0) return refusalOf(refused);
  if (failed.length + refused.length > 0) return undefined;
  const [sign] = OUTAGE.exec(log.subarray(-SEARCHED_BYTES).toString()) ?? [];
  return sign && `its log says ${JSON.stringify(sign)}`;
}

export function refusalOf(hosts: readonly string[]): string {
  return `it was refused the private address ${named(hosts)}, which the operator can allow in VETO_BOOTSTRAP_HOSTS`;
}
