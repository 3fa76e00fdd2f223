import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { run, say } from "./run.mjs";

const isRoot = process.getuid?.() === 0;

const FOR_SANDBOX = [
  { programs: ["bwrap"], conda: "bubblewrap", apt: "bubblewrap" },
  { programs: ["unshare", "nsenter"], conda: "util-linux", apt: "util-linux" },
  { programs: ["strace"], conda: "strace", apt: "strace" },
];

// `aliases` names the file of the apt package that serves as a program. An absolute path stands for a library.
export const TO_RUN = [
  { programs: ["git"], conda: "git", apt: "git", brew: "git" },
  {
    programs: ["redis-server", "redis-cli"],
    conda: "redis-server",
    // Debian's redis-server package is a link to this one's binary, and a system service that nobody asked for.
    apt: "redis-tools",
    aliases: { "redis-server": "redis-check-rdb" },
    brew: "redis",
  },
  ...(process.platform === "linux" ? FOR_SANDBOX : []),
];

export const GITEA = { programs: ["gitea"], conda: "gitea", brew: "gitea" };

export const FOR_TESTS = [
  { programs: ["weed"], conda: "seaweedfs" },
  // conda-forge's build has no promtool.
  { programs: ["prometheus", "promtool"], apt: "prometheus" },
  { programs: ["chromium"], apt: "chromium" },
  { programs: ["git-lfs"], conda: "git-lfs", apt: "git-lfs" },
  { programs: ["cosign"], conda: "cosign" },
  { programs: ["helm"], conda: "kubernetes-helm" },
  { programs: ["actionlint"], conda: "actionlint" },
  GITEA,
  { programs: ["docker-compose"], conda: "docker-compose" },
  { programs: ["pytest"], conda: "pytest", apt: "python3-pytest" },
  // The plain package would bring a C compiler of its own.
  { programs: ["go", "gofmt"], conda: "go-nocgo" },
  { programs: ["cargo", "rustc", "rustdoc"], conda: "rust", apt: "cargo" },
  { programs: ["javac"], apt: "default-jdk-headless" },
  { programs: ["mvn"], apt: "maven" },
  // Debian's Maven repository stands in for a mirror, so that the tests need no network.
  ...Object.entries({
    "libmaven-compiler-plugin-java": "org/apache/maven/plugins/maven-compiler-plugin",
    "libmaven-resources-plugin-java": "org/apache/maven/plugins/maven-resources-plugin",
    "libsurefire-java": "org/apache/maven/plugins/maven-surefire-plugin",
    junit4: "junit/junit",
  }).map(([apt, folder]) => ({ programs: [`/usr/share/maven-repo/${folder}`], apt })),
  // Under root, sshd needs a system account, which only the distribution's package makes.
  { programs: ["sshd", "ssh", "ssh-keygen"], conda: isRoot ? undefined : "openssh", apt: "openssh-server" },
  { programs: ["openssl"], conda: "openssl", apt: "openssl" },
  { programs: ["skopeo"], conda: "skopeo", apt: "skopeo" },
  { programs: ["umoci"], apt: "umoci" },
  { programs: ["docker-registry"], apt: "docker-registry" },
  { programs: ["zstd"], conda: "zstd", apt: "zstd" },
  { programs: ["busybox"], apt: "busybox-static" },
  { programs: ["initdb"], conda: "postgresql" },
];

export const FOR_LONG_TESTS = [
  { programs: ["etcd"], conda: "etcd" },
  { programs: ["kube-apiserver"], conda: "kubernetes-server" },
];

// The same place as toolsFolder of @veto/installation, which plain Node cannot import.
const { VETO_TOOLS, XDG_DATA_HOME, PATH = "" } = process.env;
const TOOLS = resolve(VETO_TOOLS || join(XDG_DATA_HOME || join(homedir(), ".local/share"), "veto/tools"));
const BIN = join(TOOLS, "bin");

export function find(program, folders = [...PATH.split(delimiter).filter(isAbsolute), BIN]) {
  return folders.map((folder) => resolve(folder, program)).find(existsSync);
}

/** Tries conda-forge first: it needs no root, starts no service, and its bubblewrap has overlays. */
export function installPrograms(packages) {
  const missing = () => packages.filter(({ programs }) => !programs.every((program) => find(program)));
  for (const entry of missing()) linkFromSystem(entry);
  for (const entry of missing()) orSayWhy(() => fromConda(entry));
  orSayWhy(() => fromApt(missing().filter(({ apt }) => apt)));
  if (missing().length > 0) throw new Error(advice(missing()));
}

function orSayWhy(install) {
  try {
    install();
  } catch (error) {
    say(error.message);
  }
}

function link(program, target) {
  if (!target || find(program)) return;
  mkdirSync(BIN, { recursive: true });
  rmSync(join(BIN, program), { force: true });
  symlinkSync(target, join(BIN, program));
}

/** For what is installed under another name, or in the sbin that an ordinary user's PATH lacks. */
function linkFromSystem({ programs, aliases = {} }) {
  for (const program of programs) {
    link(program, aliases[program] ? find(aliases[program]) : find(program, ["/usr/sbin"]));
  }
}

function fromConda({ programs, conda }) {
  const installer = ["micromamba", "mamba", "conda"].map((name) => find(name)).find(Boolean) ?? process.env.MAMBA_EXE;
  if (!conda || !installer) return;
  const prefix = join(TOOLS, conda);
  say(`installing ${conda} from conda-forge into ${prefix}`);
  // An install that was cut short leaves a folder that the next would refuse.
  rmSync(prefix, { recursive: true, force: true });
  run(installer, ["create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", conda]);
  for (const program of programs) link(program, find(program, [join(prefix, "bin"), join(prefix, "sbin")]));
}

function fromApt(packages) {
  if (packages.length === 0 || !find("apt-get") || !(isRoot || find("sudo"))) return;
  const names = packages.map(({ apt }) => apt);
  say(`installing ${names.join(", ")} with apt`);
  const apt = (...args) =>
    isRoot
      ? run("apt-get", args, { DEBIAN_FRONTEND: "noninteractive" })
      : run("sudo", ["--non-interactive", "apt-get", ...args]);
  // One unreachable source fails the update, though the others may have all that is needed.
  orSayWhy(() => apt("update"));
  apt("install", "--yes", "--no-install-recommends", ...names);
  packages.forEach(linkFromSystem);
}

function advice(packages) {
  const programs = packages.flatMap((entry) => entry.programs.filter((program) => !find(program))).join(", ");
  const [source, command] =
    process.platform === "darwin" ? ["brew", "brew install"] : ["apt", "sudo apt-get install --no-install-recommends"];
  const names = packages.flatMap((entry) => entry[source] ?? []);
  const others = packages.filter((entry) => !entry[source]).map((entry) => entry.conda ?? entry.apt);
  return [
    `could not install ${programs}.`,
    ...(names.length > 0
      ? ["Run this, or its like on your system, and try again:", `  ${command} ${names.join(" ")}`]
      : []),
    ...(others.length > 0 ? [`For ${others.join(", ")}, put micromamba on PATH and try again.`] : []),
  ].join("\n");
}
