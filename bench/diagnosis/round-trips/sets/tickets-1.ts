// Nodes that were invented without a look at the rules.
import { daemonJson, writeJson } from "../clutter.js";
import type { Row } from "../row.js";
import { inside, insideImage, login, noProxy, proxy, proxyLines } from "../site.js";

const dropIns = "/etc/systemd/system/containerd.service.d";
const insideHosts = `/etc/containerd/certs.d/${inside}/hosts.toml`;
const k3sVariables = "/etc/systemd/system/k3s.service.env";
const hardening = "/etc/containers/registries.conf.d/99-hardening.conf";

export const tickets1: Row[] = [
  {
    name: "a shell file as EnvironmentFile",
    rightAtFirstSight: true,
    cause: "The unit reads a file that is shared with shells, and systemd skips its lines, which start with export.",
    blames: ["/etc/site/proxy.sh"],
    machine: "containerd",
    version: "1.6",
    async arrange(site) {
      await site.write(
        "/etc/site/proxy.sh",
        "export SITE_TOKEN=PLANTED-shell",
        ...proxyLines().map((line) => `export ${line}`),
      );
      await site.dropIn("50-site.conf", "EnvironmentFile=-/etc/site/proxy.sh");
    },
    cure: (site) => site.replace("/etc/site/proxy.sh", /^export /gm, ""),
  },
  {
    name: "daemon.json outranks the new proxy",
    rightAtFirstSight: true,
    cause: "The drop-in has the new proxy, but daemon.json still names the last data centre's, and wins.",
    blames: ["/etc/docker/daemon.json"],
    machine: "docker",
    async arrange(site) {
      await site.useProxy();
      const old = "http://squid.dc0.corp.test:3128";
      await writeJson(site, "/etc/docker/daemon.json", {
        ...daemonJson,
        proxies: { "http-proxy": old, "https-proxy": old },
      });
    },
    cure: (site) => writeJson(site, "/etc/docker/daemon.json", daemonJson),
  },
  {
    name: "hosts.toml names last year's CA",
    rightAtFirstSight: false,
    cause: "The registry's CA was rotated. The new one is on the node, but hosts.toml names the old file.",
    blames: [insideHosts, "/etc/pki/corp/root-2025.pem"],
    verdict: "proved",
    codes: ["ca-does-not-sign"],
    machine: "containerd",
    version: "2.1",
    image: insideImage,
    async arrange(site) {
      await site.node.write("/etc/pki/corp/root-2025.pem", await site.lab.proxy.intercept());
      await site.node.write("/etc/pki/corp/root-2026.pem", (await site.insideRegistry({ tls: "private-ca" })).ca);
      await site.write(
        insideHosts,
        `server = "https://${inside}"`,
        `[host."https://${inside}"]`,
        '  ca = "/etc/pki/corp/root-2025.pem"',
      );
    },
    cure: (site) => site.replace(insideHosts, "2025", "2026"),
  },
  {
    name: "a later file takes insecure away",
    rightAtFirstSight: true,
    cause: "A later registries.conf.d file repeats the plain HTTP registry without insecure, and replaces the entry.",
    blames: [hardening],
    machine: "podman",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry({ tls: "none" });
      await site.write(
        "/etc/containers/registries.conf.d/10-internal.conf",
        "[[registry]]",
        `location = "${inside}"`,
        "insecure = true",
      );
      await site.write(
        hardening,
        "# Approved registries.",
        "[[registry]]",
        `location = "${inside}"`,
        "blocked = false",
      );
    },
    cure: (site) => site.append(hardening, "insecure = true"),
  },
  {
    name: "a top-level domain in NO_PROXY",
    rightAtFirstSight: true,
    cause: "A line break once split .corp.io in NO_PROXY, and the entry .io sends quay.io past the proxy.",
    blames: [k3sVariables],
    machine: "k3s",
    arrange: (site) =>
      site.write(k3sVariables, "K3S_TOKEN='PLANTED-join'", ...proxyLines(proxy, ".corp", ".io", "10.43.0.0/16")),
    cure: (site) => site.replace(k3sVariables, ".corp,.io", ".corp.io"),
  },
  {
    name: "reloaded but never restarted",
    rightAtFirstSight: true,
    cause: "The drop-in was corrected and systemd reloaded, but containerd still runs with the old proxy port.",
    blames: [`${dropIns}/http-proxy.conf`, "not-reloaded"],
    machine: "containerd",
    arrange: (site) => site.useProxy("http://proxy.corp.test:8080"),
    async later(site) {
      await site.useProxy();
      await site.sh("systemctl daemon-reload");
    },
  },
  {
    name: "the proxy's password was rotated",
    rightAtFirstSight: true,
    cause: "The drop-in has the service account's previous password.",
    blames: ["/etc/systemd/system/docker.service.d/http-proxy.conf"],
    machine: "docker",
    version: "2.1",
    arrange(site) {
      site.lab.proxy.requireLogin(login);
      return site.useProxy(site.lab.proxy.urlWith({ ...login, password: "PLANTED2025" }));
    },
    cure: (site) => site.useProxy(site.lab.proxy.urlWith(login)),
  },
  {
    name: "a comment after the proxy",
    rightAtFirstSight: true,
    cause: "An environment file has no comments after a value, so the ticket's number is part of the proxy's URL.",
    blames: ["/etc/default/rke2-server"],
    machine: "rke2",
    arrange: (site) =>
      site.write("/etc/default/rke2-server", `HTTPS_PROXY=${proxy}   # see CHG0041`, `NO_PROXY=${noProxy}`),
    cure: (site) => site.replace("/etc/default/rke2-server", / +# see CHG0041/, ""),
  },
  {
    name: "the node's firewall refuses the proxy's port",
    rightAtFirstSight: false,
    cause: "A hardening baseline lets the node connect only to a few ports, and the proxy's is not among them.",
    blames: ["/etc/nftables.conf"],
    machine: "containerd",
    async arrange(site) {
      await site.useProxy();
      const rule = 'oifname "eth0" tcp dport != { 22, 53, 80, 443, 6443 } reject with tcp reset';
      await site.write(
        "/etc/nftables.conf",
        "table inet baseline {",
        "chain output {",
        "type filter hook output priority 0;",
        rule,
        "}",
        "}",
      );
      await site.sh("nft -f /etc/nftables.conf");
    },
    cure: (site) => site.sh("nft delete table inet baseline"),
  },
  {
    name: "a VPN's route covers the registry",
    rightAtFirstSight: false,
    cause: "A VPN client left an unreachable route that covers the registry's address.",
    blames: ["node-route"],
    machine: "docker",
    image: insideImage,
    async arrange(site) {
      await site.useProxy(proxy, ".corp.internal");
      await site.sh(`ip route add unreachable ${(await site.insideRegistry()).address}`);
    },
    cure: (site) => site.sh("ip route flush type unreachable"),
  },
  {
    name: "a dead stub resolver",
    rightAtFirstSight: false,
    cause: "resolv.conf names systemd-resolved's stub, which was disabled, so the proxy's name does not resolve.",
    blames: ["/etc/resolv.conf", "no-resolver"],
    machine: "podman",
    async arrange(site) {
      await site.append("/etc/containers/containers.conf", `env = ${JSON.stringify(proxyLines())}`);
      await site.sh("cp /etc/resolv.conf /etc/resolv.conf.bak");
      await site.write(
        "/etc/resolv.conf",
        "nameserver 127.0.0.53",
        "options edns0 trust-ad",
        "search dc1.corp.example",
      );
    },
    cure: (site) => site.sh("cat /etc/resolv.conf.bak >/etc/resolv.conf"),
  },
  {
    name: "the unit may not read /etc/ssl",
    rightAtFirstSight: false,
    cause: "A hardening drop-in, meant for private keys, hides all of /etc/ssl from containerd.",
    blames: [`${dropIns}/90-hardening.conf`],
    machine: "containerd",
    async arrange(site) {
      await site.useProxy();
      await site.dropIn("90-hardening.conf", "ProtectHome=read-only", "InaccessiblePaths=-/etc/ssl -/etc/ssh");
    },
    cure: (site) => site.replace(`${dropIns}/90-hardening.conf`, "/etc/ssl", "/etc/ssl/private"),
  },
  {
    name: "a wrapper clears the environment",
    rightAtFirstSight: false,
    cause: "A vendor's wrapper starts containerd with env -i, so the sound proxy settings never reach it.",
    blames: ["/opt/vendor/bin/start-containerd", `${dropIns}/60-vendor.conf`],
    verdict: "reproduced",
    codes: ["started-by-wrapper"],
    beyondAdvice: true,
    machine: "containerd",
    version: "1.6",
    async arrange(site) {
      await site.useProxy();
      const script = '#!/bin/sh\nexec env -i PATH="$PATH" NOTIFY_SOCKET="$NOTIFY_SOCKET" /usr/bin/containerd "$@"\n';
      await site.node.write("/opt/vendor/bin/start-containerd", script, { mode: 0o755 });
      await site.dropIn("60-vendor.conf", "ExecStart=", "ExecStart=/opt/vendor/bin/start-containerd");
    },
    cure: (site) => site.replace("/opt/vendor/bin/start-containerd", "env -i", "env"),
  },
  {
    name: "a misspelt variable hides a missing CA",
    rightAtFirstSight: true,
    cause: "HTTPS_PROXY is misspelt, and behind that the proxy decrypts TLS with a CA that the node lacks.",
    blames: ["/etc/default/crio"],
    machine: "cri-o",
    async arrange(site) {
      await site.intercept("proxy");
      await site.write("/etc/default/crio", `HTTP_PROXY=${proxy}`, `HTTPS_PORXY=${proxy}`, `NO_PROXY=${noProxy}`);
    },
    async cure(site) {
      await site.replace("/etc/default/crio", "PORXY", "PROXY");
      await site.node.trust(site.ca!);
    },
  },
  {
    name: "a CA installed under a running dockerd",
    rightAtFirstSight: true,
    cause: "The proxy's CA was installed correctly, but dockerd had already read the trust store.",
    blames: ["/usr/local/share/ca-certificates/inspection.crt", "ca-not-reloaded"],
    machine: "docker",
    arrange: (site) => site.useProxy(),
    async later(site) {
      const ca = await site.intercept("proxy");
      await site.pull();
      await site.node.write("/usr/local/share/ca-certificates/inspection.crt", ca);
      await site.sh("update-ca-certificates");
    },
  },
];
