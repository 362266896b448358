// A fifth set of nodes that were invented without a look at the rules.
import { daemonJson, savedLogins, writeJson } from "../clutter.js";
import type { Row } from "../row.js";
import { inside, insideImage, login, proxy, proxyLines } from "../site.js";

const config = "/etc/containerd/config.toml";
const quayFolder = "/etc/containerd/certs.d/quay.io";
const insideHosts = `/etc/containerd/certs.d/${inside}/hosts.toml`;
const dockerDaemon = "/etc/docker/daemon.json";
const dockerConfig = "/root/.docker/config.json";
const dockerCa = `/etc/docker/certs.d/${inside}/ca.crt`;
const siteRegistries = "/etc/containers/registries.conf.d/70-site.conf";
const sandbox = "/etc/systemd/system/image-pull.service.d/90-sandbox.conf";
const k3sVariables = "/etc/systemd/system/k3s.service.env";
const rke2Variables = "/etc/default/rke2-server";
const auths = { ...savedLogins.auths, [inside]: { auth: btoa(`${login.user}:${login.password}`) } };

export const tickets5: Row[] = [
  {
    name: "daemon.json was saved by Notepad, with http-proxy alone",
    rightAtFirstSight: true,
    cause: "daemon.json sets http-proxy and not https-proxy. Its byte order mark and CRLF line ends are harmless.",
    blames: [dockerDaemon],
    machine: "docker",
    version: "2.1",
    arrange(site) {
      const text = JSON.stringify({ ...daemonJson, proxies: { "http-proxy": proxy } }, null, 2);
      return site.node.write(dockerDaemon, `\uFEFF${text.replaceAll("\n", "\r\n")}`);
    },
    cure: (site) => site.replace(dockerDaemon, "http-proxy", "https-proxy"),
  },
  {
    name: "the mirror's file is named host.toml",
    rightAtFirstSight: true,
    cause: "The air gap's mirror is in host.toml, and containerd reads only hosts.toml.",
    blames: [`${quayFolder}/host.toml`],
    machine: "containerd",
    version: "1.6",
    async arrange(site) {
      await site.insideRegistry({ mirrorOf: "quay.io" });
      await site.write(`${quayFolder}/host.toml`, `[host."https://${inside}"]`, 'capabilities = ["pull", "resolve"]');
    },
    cure: (site) => site.sh(`mv ${quayFolder}/host.toml ${quayFolder}/hosts.toml`),
  },
  {
    name: "the CA lost its line breaks in a template",
    rightAtFirstSight: true,
    cause:
      "A folded YAML string put the registry's CA on one line, so ca.crt holds no certificate that Docker can read.",
    blames: [dockerCa],
    machine: "docker",
    version: "1.6",
    image: insideImage,
    async arrange(site) {
      const { ca } = await site.insideRegistry({ tls: "private-ca" });
      await site.write(dockerCa, ca.replaceAll("\n", " "));
    },
    cure: (site) => site.node.write(dockerCa, site.ca!),
  },
  {
    name: "k3s has semicolons in NO_PROXY",
    rightAtFirstSight: true,
    cause: "The bypass list was copied from Windows with its semicolons, so the proxy is asked, and refuses.",
    blames: [k3sVariables],
    machine: "k3s",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry();
      site.lab.proxy.deny("registry.corp.internal");
      await site.write(k3sVariables, ...proxyLines(proxy, "*.corp.example;*.corp.internal;<local>"));
    },
    cure: (site) => site.replace(k3sVariables, ";*.corp.internal;", ",.corp.internal,"),
  },
  {
    name: "a wildcard blocks the registry",
    rightAtFirstSight: false,
    cause: "A security baseline blocks *.io, and its exception is for quay.io/acme-base, which is not quay.io/acme.",
    blames: [siteRegistries],
    machine: "cri-o",
    async arrange(site) {
      await site.write("/etc/default/crio", ...proxyLines());
      const exception = ["[[registry]]", 'location = "quay.io/acme-base"'];
      await site.write(siteRegistries, "[[registry]]", 'prefix = "*.io"', "blocked = true", ...exception);
    },
    cure: (site) => site.replace(siteRegistries, "acme-base", "acme"),
    keeps: `grep -q "blocked = true" ${siteRegistries}`,
    verdict: "proved",
    codes: ["registry-blocked"],
  },
  {
    name: "the saved login ends in a line break",
    rightAtFirstSight: false,
    cause: "The login in config.json was encoded with echo and no -n, so the password ends in a line break.",
    blames: [dockerConfig],
    machine: "docker",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry({ login });
      await writeJson(site, dockerConfig, { auths: { [inside]: { auth: btoa(`${login.user}:${login.password}\n`) } } });
    },
    cure: (site) => writeJson(site, dockerConfig, { auths }),
  },
  {
    name: "one proxy variable refers to the other",
    rightAtFirstSight: true,
    cause: "The environment file builds HTTPS_PROXY from ${HTTP_PROXY}, which systemd does not expand.",
    blames: [rke2Variables],
    machine: "rke2",
    version: "2.1",
    arrange: (site) => site.write(rke2Variables, `HTTP_PROXY=${proxy}`, "HTTPS_PROXY=${HTTP_PROXY}", "NO_PROXY=.svc"),
    cure: (site) => site.replace(rke2Variables, "${HTTP_PROXY}", proxy),
  },
  {
    name: "nsswitch.conf never asks DNS",
    rightAtFirstSight: false,
    cause: "The hosts line of nsswitch.conf lost dns, so the proxy's name does not resolve. DNS itself is sound.",
    blames: ["/etc/nsswitch.conf"],
    machine: "containerd",
    async arrange(site) {
      await site.useProxy();
      await site.replace("/etc/nsswitch.conf", /^hosts:.*/m, "hosts: files # dns");
    },
    cure: (site) => site.replace("/etc/nsswitch.conf", "# dns", "dns"),
  },
  {
    name: "the pulling unit has no network",
    rightAtFirstSight: false,
    cause: "A sandboxing drop-in has PrivateNetwork=yes. The proxy's settings are sound, and work from a shell.",
    blames: [sandbox],
    machine: "podman in a unit",
    async arrange(site) {
      await site.useProxy();
      await site.dropIn("90-sandbox.conf", "LockPersonality=yes", "PrivateNetwork=yes");
    },
    cure: (site) => site.replace(sandbox, "PrivateNetwork=yes", ""),
  },
  {
    name: "the proxy's refusal hides a stopped registry",
    rightAtFirstSight: true,
    cause: "NO_PROXY has a misspelt domain, so the proxy is asked. Behind that, the internal registry is down.",
    blames: ["registry-down", "/etc/systemd/system/containerd.service.d/http-proxy.conf"],
    machine: "containerd",
    version: "2.1",
    image: insideImage,
    beyondAdvice: true,
    async arrange(site) {
      await site.insideRegistry({ down: true });
      site.lab.proxy.deny("registry.corp.internal");
      await site.useProxy(proxy, ".corp.intenral");
    },
    async cure(site) {
      await site.insideRegistry({ down: false });
      await site.useProxy(proxy, ".corp.internal");
    },
  },
  {
    name: "a header in hosts.toml has the old password",
    rightAtFirstSight: false,
    cause: "hosts.toml sends a fixed Authorization header, whose password was rotated.",
    blames: [insideHosts],
    machine: "containerd",
    image: insideImage,
    beyondAdvice: true,
    async arrange(site) {
      await site.insideRegistry({ login });
      const header = `Authorization = "Basic ${btoa(`${login.user}:PLANTED-old`)}"`;
      await site.write(insideHosts, `[host."https://${inside}"]`, `[host."https://${inside}".header]`, header);
    },
    cure: (site) => site.replace(insideHosts, /Basic [^"]+/, `Basic ${btoa(`${login.user}:${login.password}`)}`),
  },
  {
    name: "the mirror is moved to a project that does not exist",
    rightAtFirstSight: false,
    cause: "registries.conf rewrites quay.io to a path that the mirror lacks. The tag exists, and the mirror is sound.",
    blames: [siteRegistries],
    machine: "podman",
    version: "2.1",
    async arrange(site) {
      await site.insideRegistry({ mirrorOf: "quay.io" });
      await site.write(siteRegistries, "[[registry]]", 'prefix = "quay.io"', `location = "${inside}/acme"`);
    },
    cure: (site) => site.replace(siteRegistries, `${inside}/acme`, inside),
  },
  {
    name: "the snapshotter is from another fleet",
    rightAtFirstSight: false,
    cause: "config.toml names the stargz snapshotter, which this node lacks. The network and the proxy are sound.",
    blames: [config],
    machine: "containerd",
    version: "1.6",
    async arrange(site) {
      await site.useProxy();
      await site.replace(config, 'snapshotter = "overlayfs"', 'snapshotter = "stargz"');
    },
    cure: (site) => site.replace(config, '"stargz"', '"overlayfs"'),
  },
  {
    name: "policy routing forbids the daemon's user",
    rightAtFirstSight: false,
    cause: "A VPN's kill switch left a routing rule that prohibits root's connections to the proxy's port.",
    blames: ["connection-forbidden"],
    verdict: "diagnosed",
    codes: ["connection-forbidden"],
    machine: "docker",
    arrange: (site) => site.useProxy(),
    later: (site) => site.sh("ip rule add pref 90 uidrange 0-0 ipproto tcp dport 3128 prohibit"),
    cure: (site) => site.sh("ip rule del pref 90"),
  },
  {
    name: "plain HTTP is allowed on the wrong port, and a login is wanted",
    rightAtFirstSight: true,
    cause: "The plain HTTP registry is insecure only on port 5001. Behind that it wants a login, which the node lacks.",
    blames: [siteRegistries, "registry-plain-http"],
    machine: "podman",
    version: "1.6",
    image: insideImage,
    beyondAdvice: true,
    async arrange(site) {
      await site.insideRegistry({ tls: "none", login });
      await site.write(siteRegistries, "[[registry]]", 'location = "registry.corp.internal:5001"', "insecure = true");
    },
    async cure(site) {
      await site.replace(siteRegistries, "5001", "5000");
      await writeJson(site, "/root/.config/containers/auth.json", { auths });
    },
  },
];
