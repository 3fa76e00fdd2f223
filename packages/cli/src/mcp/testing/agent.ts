import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";

export const BUILT_CLI = fileURLToPath(new URL("../../../../../dist/veto.js", import.meta.url));
export const PATIENT = { timeout: 300_000 };
export const CALC = {
  ".veto.yml": "test:\n  run: node --test --test-reporter=tap\n  report: { format: tap }\n",
  "calc.mjs": "export const add = (a, b) => a + b;\n",
  "test/calc.test.mjs": `import assert from "node:assert";
import { test } from "node:test";
import { add } from "../calc.mjs";
test("adds", () => assert.strictEqual(add(2, 3), 5));
`,
};

export const idIn = (text) => /^(?:Id:|Queued as) (\w+)$/m.exec(text)[1];

export async function connected(transport, options = {}) {
  const client = new Client({ name: "agent", version: "1" }, options);
  await client.connect(transport);
  const call = async (name, input = {}, more = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, { ...PATIENT, ...more });
    return (isError ? "ERROR " : "") + content[0].text;
  };
  return { client, call };
}

/** The built `veto mcp`, and a client that speaks only the newest protocol. */
export async function builtServer(cwd, env) {
  const server = { command: process.execPath, args: [BUILT_CLI, "mcp"], cwd, env, stderr: "ignore" };
  const versionNegotiation = { mode: { pin: "2026-07-28" }, probe: { timeoutMs: PATIENT.timeout } };
  const agent = await connected(new StdioClientTransport(server), { versionNegotiation });
  onTestFinished(() => agent.client.close());
  return agent;
}
