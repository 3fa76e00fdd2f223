import { type Scope, type TokenInfo, tokenRequestSchema, validate } from "@veto/core";
import type { Io } from "../../io.ts";
import { plain } from "../../terminal.ts";
import { connect } from "../fleet.ts";
import { note, printJson, printLines, table } from "../output/lines.ts";

interface TokenFlags {
  tenant?: string;
  json?: boolean;
}

/** Only the secret goes to stdout, so that `$(veto token create …)` is the token. */
export async function createToken(name: string, flags: TokenFlags & { scope: Scope[] }, io: Io): Promise<number> {
  const request = validate(tokenRequestSchema, { name, tenant: flags.tenant, scopes: flags.scope }, "token");
  const made = await (await connect(io)).createToken(request);
  if (flags.json) printJson(io, made);
  else printLines(io, [plain(made.token)]);
  note(io, `Token ${made.id} of tenant ${made.tenant} may ${made.scopes.join(", ")}. It cannot be shown again.`);
  return 0;
}

export async function listTokens(flags: TokenFlags, io: Io): Promise<number> {
  const tokens = await (await connect(io)).tokens();
  const shown = tokens.filter(({ tenant }) => flags.tenant === undefined || tenant === flags.tenant);
  if (shown.length === 0) note(io, "There is no token but the operator's. `veto token create` makes one.");
  else print(shown, flags, io);
  return 0;
}

export async function revokeToken(id: string, flags: TokenFlags, io: Io): Promise<number> {
  print([await (await connect(io)).revokeToken(id)], flags, io);
  return 0;
}

function print(tokens: TokenInfo[], { json }: TokenFlags, io: Io): void {
  if (json) {
    for (const token of tokens) printJson(io, token);
    return;
  }
  const rows = tokens.map(({ id, name, tenant, scopes, created_at, revoked_at }) => [
    ...[id, name, tenant, scopes.join(","), created_at.slice(0, 10)],
    revoked_at ? `revoked ${revoked_at.slice(0, 10)}` : "active",
  ]);
  printLines(io, table([["ID", "NAME", "TENANT", "SCOPES", "CREATED", "STATUS"], ...rows]));
}
