import type { Socket } from "node:dgram";
import { type Answer, decode, encode, RECURSION_AVAILABLE } from "dns-packet";
import { orUndefined } from "../if-present.ts";
import { normalHost } from "./addresses.ts";

const MAX_NAMES = 2 ** 16;

/**
 * The name server of a networked command, for the programs that ignore the proxy's variables. It gives each name an
 * address of its own on the command's loopback, so the address at which a connection arrives says which host is meant.
 */
export class Names {
  readonly #addresses = new Map([["localhost", "127.0.0.1"]]);
  readonly #hosts = new Map<string, string>();

  serve(socket: Socket): void {
    socket.on("error", () => {});
    socket.on("message", (query, { address, port }) => {
      // A malformed query gets no answer.
      orUndefined(() => socket.send(this.#answer(query), port, address));
    });
  }

  /** Any other address stands for itself. */
  hostAt(address: string): string {
    return this.#hosts.get(address) ?? address;
  }

  #answer(query: Buffer): Buffer {
    const { id, questions = [] } = decode(query);
    const answers = questions.flatMap(({ type, name }): Answer[] => {
      const data = type === "A" ? this.#addressFor(name) : undefined;
      return data ? [{ type: "A", name, ttl: 3600, data }] : [];
    });
    return encode({ type: "response", id, flags: RECURSION_AVAILABLE, questions, answers });
  }

  #addressFor(name: string): string | undefined {
    const host = normalHost(name);
    const count = this.#hosts.size;
    if (host && !this.#addresses.has(host) && count < MAX_NAMES) {
      const address = `127.64.${count >> 8}.${count & 255}`;
      this.#addresses.set(host, address);
      this.#hosts.set(address, host);
    }
    return host && this.#addresses.get(host);
  }
}
