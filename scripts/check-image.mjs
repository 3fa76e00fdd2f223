// Builds infra/Dockerfile with buildah, and reviews two commits in the image's root file system. It needs root, and no
// Docker engine. With --debootstrap it needs no image registry either.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "./setup/run.mjs";

const { values: flags } = parseArgs({ options: { debootstrap: { type: "boolean" }, keep: { type: "string" } } });
const folder = flags.keep ?? mkdtempSync(join(tmpdir(), "veto-image-"));
const STORAGE = ["--storage-driver", "vfs", "--root", join(folder, "storage"), "--runroot", join(folder, "run")];
const WITHOUT_ENGINE = "--isolation chroot --network host --ulimit nofile=4096:4096 --ulimit nproc=4096:4096".split(
  " ",
);

const REVIEWS = `
cd "$(mktemp -d)" && git init -q -b main
commit() { git add -A && git -c user.name=Check -c user.email=check@veto.invalid commit -qm Edit; }
echo 'test: { run: node --test }' > .veto.yml
echo 'exports.answer = 42;' > answer.js
echo 'require("node:test")("answers", () => require("assert").equal(require("./answer.js").answer, 42));' > answer.test.js
commit
git checkout -qb good main && echo Notes > README.md && commit
git checkout -qb bad main && echo 'exports.answer = 41;' > answer.js && commit
git lfs version >&2
for head in good bad; do veto review --head "$head" --json; done`;

const run = (program, args) => execFileSync(program, args, { cwd: ROOT, stdio: ["ignore", 2, 2] });
const buildah = (...args) =>
  execFileSync("buildah", [...STORAGE, ...args], { encoding: "utf8", stdio: ["ignore", "pipe", 2] }).trim();

/** Stands in for Node's own image: Debian 13, this machine's Node and npm, and the user `node`. */
function makeBase() {
  const name = "localhost/veto-base";
  if (buildah("images", "--format", "{{.Name}}").includes(name)) return name;
  const container = buildah("from", "scratch");
  const root = buildah("mount", container);
  run("debootstrap", ["--variant=minbase", "trixie", root]);
  cpSync(process.execPath, join(root, "usr/local/bin/node"));
  const npm = realpathSync(execFileSync("sh", ["-c", "command -v npm"], { encoding: "utf8" }).trim());
  cpSync(dirname(dirname(npm)), join(root, "usr/local/lib/node_modules/npm"), { recursive: true });
  run("chroot", [root, "ln", "-s", "../lib/node_modules/npm/bin/npm-cli.js", "/usr/local/bin/npm"]);
  run("chroot", [root, "useradd", "--uid", "1000", "--create-home", "node"]);
  const variables = ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"];
  // Behind a proxy with a certificate of its own, npm has to trust what it trusts here.
  if (process.env.NODE_EXTRA_CA_CERTS) {
    cpSync(process.env.NODE_EXTRA_CA_CERTS, join(root, "usr/local/share/extra-ca.pem"), { dereference: true });
    variables.push("NODE_EXTRA_CA_CERTS=/usr/local/share/extra-ca.pem");
  }
  buildah("config", ...variables.flatMap((variable) => ["--env", variable]), container);
  buildah("commit", "--quiet", "--rm", container, name);
  return name;
}

/** As a container would: the image's user and variables, a read-only root, and a data folder of its own. */
function reviewIn(root, { User, Env }) {
  const [uid, gid] = User.split(":");
  const script = `
    mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && cd "$0"
    mount --rbind /dev dev && mount --rbind /proc proc && mount -t tmpfs tmp tmp
    mount -t tmpfs -o uid=${uid},mode=700 data var/lib/veto
    pivot_root . mnt && cd /
    exec setpriv --reuid ${uid} --regid ${gid} --clear-groups --no-new-privs env -i "$@"`;
  const args = ["--mount", "sh", "-ec", script, root, ...Env, "HOME=/home/node", "sh", "-c", REVIEWS];
  const { stdout } = spawnSync("unshare", args, { encoding: "utf8", stdio: ["ignore", "pipe", 2] });
  return stdout.split("\n").filter(Boolean).map(JSON.parse);
}

try {
  mkdirSync(folder, { recursive: true });
  const base = flags.debootstrap ? ["--pull-never", "--build-arg", `NODE_IMAGE=${makeBase()}`] : [];
  run("buildah", [
    ...STORAGE,
    "build",
    ...WITHOUT_ENGINE,
    ...base,
    "-f",
    "infra/Dockerfile",
    "-t",
    "localhost/veto",
    ".",
  ]);
  const container = buildah("from", "--pull-never", "localhost/veto");
  const manifests = reviewIn(buildah("mount", container), JSON.parse(buildah("inspect", container)).OCIv1.config);
  buildah("rm", container);
  const seen = manifests.map(({ outcome, run }) => `${outcome} under ${run.sandbox}`).join(", ");
  console.log(`The image's reviews of a good and a bad commit: ${seen || "none"}`);
  if (seen !== "passed under bubblewrap, rejected under bubblewrap") {
    console.error(manifests.flatMap(({ reasons }) => reasons));
    process.exitCode = 1;
  }
} finally {
  if (!flags.keep) rmSync(folder, { recursive: true, force: true });
}
