import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { userInfo } from "node:os";
import { basename, dirname, join } from "node:path";
import { findProgram } from "@veto/installation";
import { onTestFinished } from "vitest";
import { scratchFolder } from "../../../../test/support/scratch.ts";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** Serves a repository with git's own backend, over TLS, to the password alone. `envFor` gives a host that offers one. */
export async function serveOverHttps(path, password) {
  const folder = scratchFolder();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const answers = [];
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
    const given = atob(request.headers.authorization?.slice("Basic ".length) ?? "");
    if (given === `worker:${password}`)
      return answerWithGit(dirname(path), request, response).then((answer) => answers.push(answer));
    // A careless server repeats what it was sent, and git shows that to its user.
    response.writeHead(401, { "www-authenticate": "Basic", "content-type": "text/plain" }).end(`bad login ${given}`);
  });
  const url = `https://127.0.0.1:${await listen(server)}/${basename(path)}`;
  const envFor = (offered) => {
    const helper = `!f() { echo offering ${offered} >&2; echo username=worker; echo password=${offered}; }; f`;
    writeFileSync(join(folder, "gitconfig"), `[credential]\nhelper = "${helper}"\n`);
    return {
      PATH: process.env.PATH,
      GIT_CONFIG_GLOBAL: join(folder, "gitconfig"),
      GIT_SSL_CAINFO: cert,
      GIT_TRACE_CURL: "1",
    };
  };
  return { url, envFor, answers };
}

export async function answerWithGit(root, request, response) {
  const { pathname, search } = new URL(request.url, "https://localhost");
  const backend = spawn("git", ["http-backend"], {
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      CONTENT_TYPE: request.headers["content-type"],
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
    },
  });
  request.pipe(backend.stdin);
  const output = Buffer.concat(await backend.stdout.toArray());
  const end = output.indexOf("\r\n\r\n");
  const headers = Object.fromEntries(
    output
      .toString("latin1", 0, end)
      .split("\r\n")
      .map((line) => line.split(": ")),
  );
  response.writeHead(Number.parseInt(headers.Status ?? "200", 10), headers).end(output.subarray(end + 4));
  return output;
}

/** A real sshd for each connection, which speaks git's oldest protocol. `envFor` gives a host with the right key or another. */
export async function serveOverSsh(path) {
  const sshd = findProgram("sshd", { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` });
  if (!sshd) throw new Error("sshd is missing: run npm test, which installs it");
  const folder = scratchFolder();
  const at = (name) => join(folder, name);
  for (const key of ["host", "right", "wrong"])
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(key)]);
  // Under root, sshd wants the empty folder that its service would have made.
  if (userInfo().uid === 0 && !existsSync("/run/sshd")) mkdirSync("/run/sshd");
  const settings = [`HostKey ${at("host")}`, `AuthorizedKeysFile ${at("right.pub")}`, "StrictModes no", "UsePAM no"];
  const session = `SetEnv HOME=${folder} PATH=${dirname(findProgram("git"))}:/usr/bin:/bin`;
  writeFileSync(at("sshd_config"), [...settings, session, "AuthenticationMethods publickey", ""].join("\n"));
  const server = createTcpServer({ pauseOnConnect: true }, (socket) => {
    spawn(sshd, ["-i", "-e", "-f", at("sshd_config")], { stdio: [socket, socket, "ignore"] }).on("exit", () =>
      socket.destroy(),
    );
  });
  const port = await listen(server);
  writeFileSync(at("known_hosts"), `[127.0.0.1]:${port} ${readFileSync(at("host.pub"), "utf8")}`);
  const envFor = (key) => ({
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_SSH_COMMAND: `ssh -F none -i ${at(key)} -o IdentitiesOnly=yes -o UserKnownHostsFile=${at("known_hosts")}`,
  });
  return {
    url: `ssh://${userInfo().username}@127.0.0.1:${port}${path}`,
    envFor,
    key: readFileSync(at("right"), "utf8"),
  };
}
