import { readdirSync } from "node:fs";
import { matcherOf } from "@veto/globs";
import { HOME, USER } from "./layout.ts";

export const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

/** /etc as a whole would hand over host keys, registry logins and, under root, the password hashes. */
const isHarmless = matcherOf([
  "{alternatives,ld.so.cache,ld-musl-*,localtime,os-release,debian_version,protocols,services,mime.types,terminfo}",
  "{ca-certificates,crypto-policies,fonts,chromium,chromium.d,java,java-*,maven,mono,perl,php,python3*,R}",
]);

const CERTIFICATES = [
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/ssl/openssl.cnf",
  "/etc/pki/ca-trust",
  "/etc/pki/java",
  "/etc/pki/tls/certs",
  "/etc/pki/tls/cert.pem",
  "/etc/pki/tls/openssl.cnf",
];

export function systemSettings(): string[] {
  const harmless = readdirSync("/etc").filter((name) => isHarmless(name));
  return [...harmless.map((name) => `/etc/${name}`), ...CERTIFICATES];
}

/** Stand-ins for the files of /etc that describe the host. */
export const IDENTITY_FILES = {
  passwd: `${USER.name}:x:${USER.id}:${USER.id}::${HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `${USER.name}:x:${USER.id}:\nnogroup:x:65534:\n`,
  hosts: `127.0.0.1 localhost ${USER.name}\n::1 ip6-localhost\n`,
  // Only a networked command's gateway answers there.
  "resolv.conf": "nameserver 127.0.0.1\n",
};
