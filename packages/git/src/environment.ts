/** Settings that keep git from running a program that a repository names, or from working in the background. */
export const SAFE_SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.attributesFile=/dev/null",
  "protocol.ext.allow=never",
  "maintenance.auto=false",
  "gc.autoDetach=false",
].flatMap((setting) => ["-c", setting]);

const ALWAYS = {
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_OPTIONAL_LOCKS: "0",
};

/** Of git's own variables, those that say how to reach a server. The rest could aim git elsewhere, or trace secrets. */
const REACHES_SERVERS = /^GIT_(?:CONFIG_|SSH|SSL_|HTTP_|PROXY_|ASKPASS$|EXEC_PATH$|ALLOW_PROTOCOL$)/;

/** Nothing of the host but where its programs are, so that git does the same on every worker. */
export function isolatedEnvironment({ PATH, GIT_EXEC_PATH }: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { PATH, GIT_EXEC_PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", ...ALWAYS };
}

/** The host's configuration, credential helpers, ssh agent and proxies. */
export function hostEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !name.startsWith("GIT_") || REACHES_SERVERS.test(name));
  return { ...Object.fromEntries(kept), ...ALWAYS };
}
