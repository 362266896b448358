// One plain fault on each node.
import { daemonJson, writeJson } from "../clutter.js";
import type { Row } from "../row.js";
import { addedCas, inside, insideImage, login, noProxy, proxy, proxyLines } from "../site.js";

const k3sVariables = "/etc/systemd/system/k3s.service.env";

/** The fix changes only the node. */
const proved = (code: string): Pick<Row, "blames" | "codes" | "verdict"> => ({
  blames: [code],
  codes: [code],
  verdict: "proved",
});
/** The fix needs something that only the world can give. */
const reproduced = (code: string): ReturnType<typeof proved> => ({ ...proved(code), verdict: "reproduced" });

export const everyday: Row[] = [
  {
    name: "curly quotes",
    cause: "The drop-in's HTTPS_PROXY is in curly quotes, so systemd ignores it.",
    ...proved("curly-quotes"),
    machine: "containerd",
    arrange: (site) =>
      site.dropIn("proxy.conf", `Environment=“HTTPS_PROXY=${proxy}”`, `Environment=NO_PROXY=${noProxy}`),
  },
  {
    name: "no proxy is set",
    cause: "The firewall is closed, and no file names the proxy.",
    ...proved("no-proxy-set"),
    machine: "rke2",
    collect: ["--proxy", proxy],
    arrange: () => undefined,
  },
  {
    name: "a mirror without config_path",
    cause: "config_path is empty, so the air gap's hosts.toml is not read.",
    ...proved("no-config-path"),
    machine: "containerd",
    async arrange(site) {
      await site.insideRegistry({ mirrorOf: "quay.io" });
      await site.node.hosts("quay.io", `[host."https://${inside}"]\n`);
      await site.replace("/etc/containerd/config.toml", '"/etc/containerd/certs.d"', '""');
    },
  },
  {
    name: "NO_PROXY lacks the registry",
    cause: "The proxy cannot reach the internal registry, which NO_PROXY does not list by name.",
    ...proved("no-proxy-cidr"),
    machine: "k3s",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry();
      site.lab.proxy.cannotReach("registry.corp.internal");
      await site.write(k3sVariables, ...proxyLines());
    },
  },
  {
    name: "the registry is down",
    cause: "The internal registry refuses connections.",
    ...reproduced("registry-down"),
    machine: "docker",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry({ down: true });
      site.lab.proxy.deny("registry.corp.internal");
      await site.useProxy(proxy, ".corp.internal");
    },
  },
  {
    name: "DNS lacks the registry",
    cause: "The internal registry's name does not resolve.",
    ...reproduced("name-unresolved"),
    machine: "containerd",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry();
      site.lab.dns.set("registry.corp.internal", "NXDOMAIN");
    },
  },
  {
    name: "the CA's folder lacks the port",
    cause: "The registry's CA is in a certs.d folder whose name lacks the port.",
    ...proved("ca-folder"),
    machine: "podman",
    image: insideImage,
    async arrange(site) {
      const { ca } = await site.insideRegistry({ tls: "private-ca" });
      await site.node.write("/etc/containers/certs.d/registry.corp.internal/ca.crt", ca);
    },
  },
  {
    name: "the registry wants a login",
    cause: "The pull carries no credentials.",
    ...reproduced("registry-login"),
    machine: "containerd",
    image: insideImage,
    arrange: (site) => site.insideRegistry({ login }),
  },
  ...(["docker", "cri-o"] as const).map((machine): Row => ({
    name: `plain HTTP for ${machine}`,
    cause: "The registry speaks plain HTTP, and is not listed as insecure.",
    ...proved("registry-plain-http"),
    machine,
    image: insideImage,
    arrange: (site) => site.insideRegistry({ tls: "none" }),
  })),
  {
    name: "the proxy's CA ends in .pem",
    cause: "update-ca-certificates skips the proxy's CA, whose name does not end in .crt.",
    ...proved("ca-not-crt"),
    machine: "microk8s",
    async arrange(site) {
      await site.write("/var/snap/microk8s/current/args/containerd-env", ...proxyLines());
      await site.node.write(`${addedCas}/corp.pem`, await site.intercept("proxy"));
    },
  },
  {
    name: "the firewall's CA is missing",
    cause: "The firewall decrypts TLS. The one CA that was added is another, and was never installed.",
    ...proved("ca-missing"),
    machine: "containerd",
    node: { egress: "open" },
    async arrange(site) {
      await site.node.write(`${addedCas}/old.pem`, (await site.insideRegistry({ tls: "private-ca" })).ca);
      await site.intercept("firewall");
    },
  },
  {
    name: "the allow-list lacks the token host",
    cause: "The proxy allows quay.io, but not auth.quay.io.",
    ...reproduced("token-host-not-allowed"),
    machine: "docker",
    async arrange(site) {
      await site.registry("quay.io", { tokenHost: "auth.quay.io" });
      site.lab.proxy.allow("quay.io");
      const proxies = { "https-proxy": proxy, "no-proxy": noProxy };
      await writeJson(site, "/etc/docker/daemon.json", { ...daemonJson, proxies });
    },
  },
  {
    name: "the allow-list lacks the CDN",
    cause: "The proxy allows quay.io, but not cdn.quay.io.",
    ...reproduced("cdn-not-allowed"),
    machine: "cri-o",
    async arrange(site) {
      await site.registry("quay.io", { tokenHost: "quay.io", redirect: { blobs: "cdn.quay.io" } });
      site.lab.proxy.requireLogin(login);
      site.lab.proxy.allow("quay.io");
      await site.write("/etc/default/crio", ...proxyLines(site.lab.proxy.urlWith(login)));
    },
  },
  {
    name: "the proxy wants NTLM",
    cause: "The proxy takes only NTLM, which containerd does not speak.",
    ...reproduced("proxy-ntlm"),
    machine: "containerd",
    node: { packages: ["cntlm"] },
    arrange(site) {
      site.lab.proxy.requireLogin(login, { scheme: "ntlm" });
      return site.useProxy();
    },
  },
  {
    name: "a backslash in the proxy's login",
    cause: "The proxy's user name has a backslash that is not percent-encoded.",
    ...proved("login-backslash"),
    machine: "k3s",
    arrange(site) {
      site.login = { user: "CORP\\svc", password: "WalrusTusk" };
      site.lab.proxy.requireLogin(site.login);
      return site.write(
        k3sVariables,
        "HTTPS_PROXY='http://CORP\\svc:WalrusTusk@proxy.corp.test:3128'",
        `NO_PROXY=${noProxy}`,
      );
    },
  },
  {
    name: "an expired certificate",
    cause: "The registry's certificate has expired.",
    ...reproduced("certificate-expired"),
    machine: "docker",
    image: insideImage,
    arrange: (site) => site.insideRegistry({ tls: "expired" }),
  },
  {
    name: "a certificate for another name",
    cause: "The registry's certificate is for another name.",
    ...reproduced("certificate-name"),
    machine: "podman",
    image: insideImage,
    arrange: (site) => site.insideRegistry({ tls: "wrong-name" }),
  },
  {
    name: "a SOCKS proxy",
    cause: "The proxy speaks SOCKS5, and its URL says http.",
    ...proved("wrong-scheme"),
    machine: "podman",
    arrange(site) {
      site.lab.proxy.useSocks();
      return site.append("/etc/containers/containers.conf", `env = ${JSON.stringify(proxyLines().slice(1))}`);
    },
  },
  {
    name: "only HTTP_PROXY",
    cause: "The unit sets HTTP_PROXY, and not HTTPS_PROXY.",
    ...proved("http-proxy-only"),
    machine: "podman in a unit",
    arrange: (site) => site.dropIn("proxy.conf", `Environment=HTTP_PROXY=${proxy} NO_PROXY=${noProxy}`),
  },
  {
    name: "curly quotes in /etc/environment",
    cause: "The curly quotes become part of the proxy's URL.",
    ...proved("malformed-url"),
    machine: "nerdctl",
    arrange: (site) => site.write("/etc/environment", `HTTPS_PROXY=“${proxy}”`, `NO_PROXY=${noProxy}`),
  },
  {
    name: "nothing listens on the proxy's port",
    cause: "The drop-in names port 8080, where no proxy listens.",
    ...reproduced("proxy-down"),
    beyondAdvice: true,
    machine: "containerd",
    arrange: (site) => site.useProxy("http://proxy.corp.test:8080"),
  },
];
