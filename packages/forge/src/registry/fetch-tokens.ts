// All that a worker knows of forges: which repositories are watched, and a token that reads each.
import { loadCipher } from "@veto/store";
import { z } from "zod";
import { readRecord, type StoreAccess, type Watch, watchKey, watchSchema } from "./records.ts";

type Place = Pick<Watch, "tenant" | "address">;

const fetchTokenSchema = z.object({ schema: z.literal("veto.fetch-token.v1"), encrypted: z.string() });

export async function watchOf(access: StoreAccess, place: Place): Promise<Watch | undefined> {
  if (!/^https?:/i.test(place.address)) return undefined;
  return readRecord(watchSchema, access.store().records("watches"), watchKey(place));
}

export async function setFetchToken(access: StoreAccess, place: Place, token: string | undefined): Promise<void> {
  const key = watchKey(place);
  const encrypted = token && (await loadCipher(access.env)).encrypt(token, `fetch-tokens/${key}`);
  const records = access.store().records("fetch-tokens");
  await records.put(key, encrypted ? { schema: "veto.fetch-token.v1", encrypted } : null);
}

/** The variables with which git fetches a watched repository. */
export async function gitCredentialsFor(access: StoreAccess, place: Place): Promise<NodeJS.ProcessEnv> {
  if (!/^https?:/i.test(place.address)) return {};
  const key = watchKey(place);
  const record = await readRecord(fetchTokenSchema, access.store().records("fetch-tokens"), key);
  if (!record) return {};
  return offerToken(
    access.env,
    place.address,
    (await loadCipher(access.env)).decrypt(record.encrypted, `fetch-tokens/${key}`),
  );
}

/** The variables that make git offer a token to one repository alone, and store it nowhere. */
export function offerToken(env: NodeJS.ProcessEnv, address: string, token: string): NodeJS.ProcessEnv {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  // An empty helper drops the host's own.
  const helpers = ["", '!f() { echo username=x-access-token; echo "password=$VETO_FETCH_TOKEN"; }; f'];
  const settings = helpers.flatMap((helper, at) => [
    [`GIT_CONFIG_KEY_${first + at}`, `credential.${address}.helper`],
    [`GIT_CONFIG_VALUE_${first + at}`, helper],
  ]);
  return {
    ...Object.fromEntries(settings),
    GIT_CONFIG_COUNT: String(first + helpers.length),
    VETO_FETCH_TOKEN: token,
  };
}
