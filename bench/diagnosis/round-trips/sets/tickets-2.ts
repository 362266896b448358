// More nodes that were invented without a look at the rules.
import { daemonJson, savedLogins, writeJson } from "../clutter.js";
import type { Row } from "../row.js";
import { inside, insideImage, login, proxy, proxyLines } from "../site.js";

const dropIns = "/etc/systemd/system/containerd.service.d";
const quayHosts = "/etc/containerd/certs.d/quay.io/hosts.toml";
const snapVariables = "/var/snap/microk8s/current/args/containerd-env";
const authFile = "/root/.config/containers/auth.json";
const pullDropIn = "/etc/systemd/system/image-pull.service.d/http-proxy.conf";

const savedWith = (password: string): object => ({
  auths: { ...savedLogins.auths, [inside]: { auth: Buffer.from(`${login.user}:${password}`).toString("base64") } },
});

export const tickets2: Row[] = [
  {
    name: "proxies in daemon.json on Docker 20.10",
    rightAtFirstSight: false,
    cause:
      "The fleet's daemon.json has proxies, which Docker knows only from 23, so this older dockerd does not start.",
    blames: ["/etc/docker/daemon.json"],
    verdict: "proved",
    codes: ["proxies-unsupported"],
    machine: "docker",
    version: "1.6",
    arrange: (site) => writeJson(site, "/etc/docker/daemon.json", { ...daemonJson, proxies: { "https-proxy": proxy } }),
    async cure(site) {
      await writeJson(site, "/etc/docker/daemon.json", daemonJson);
      await site.useProxy();
    },
  },
  {
    name: "a later drop-in empties Environment",
    rightAtFirstSight: true,
    cause: "A tracing drop-in starts with an empty Environment=, which throws away the proxy of the earlier one.",
    blames: [`${dropIns}/tracing.conf`],
    machine: "containerd",
    version: "2.1",
    async arrange(site) {
      await site.useProxy();
      await site.dropIn("tracing.conf", "Environment=", "Environment=OTEL_SDK_DISABLED=true");
    },
    cure: (site) => site.replace(`${dropIns}/tracing.conf`, "Environment=\n", ""),
  },
  {
    name: "a saved login has expired",
    rightAtFirstSight: false,
    cause: "auth.json has the robot account's previous password.",
    blames: [authFile, "registry-login-refused"],
    machine: "podman",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry({ login, tokenHost: "sso.corp.internal" });
      site.lab.firewall.set("sso.corp.internal", "open");
      await writeJson(site, authFile, savedWith("PLANTED-old"));
    },
    cure: (site) => writeJson(site, authFile, savedWith(login.password)),
  },
  {
    name: "a GPU import replaces the CRI table",
    rightAtFirstSight: false,
    cause: "An imported file replaces the whole CRI table, and with it the config_path of the air gap's mirror.",
    blames: ["/etc/containerd/conf.d/99-nvidia.toml"],
    verdict: "proved",
    codes: ["import-replaces-table"],
    machine: "containerd",
    version: "1.6",
    async arrange(site) {
      await site.insideRegistry({ mirrorOf: "quay.io" });
      await site.write(quayHosts, `[host."https://${inside}"]`, 'capabilities = ["pull", "resolve"]');
      await site.replace("/etc/containerd/config.toml", "imports = []", 'imports = ["/etc/containerd/conf.d/*.toml"]');
      await site.write(
        "/etc/containerd/conf.d/99-nvidia.toml",
        "version = 2",
        '[plugins."io.containerd.grpc.v1.cri"]',
        "enable_selinux = false",
      );
    },
    cure: (site) => site.sh("rm /etc/containerd/conf.d/99-nvidia.toml"),
  },
  {
    name: "NO_PROXY has the registry's old port",
    rightAtFirstSight: true,
    cause: "NO_PROXY lists the registry with port 443. It moved to 5000, so pulls go to the proxy, which refuses them.",
    blames: [snapVariables],
    machine: "microk8s",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry();
      site.lab.proxy.deny(".corp.internal");
      await site.write(
        snapVariables,
        "# Restart MicroK8s after a change.",
        ...proxyLines(proxy, "registry.corp.internal:443", "10.152.183.0/24"),
      );
    },
    cure: (site) => site.replace(snapVariables, "internal:443", "internal"),
  },
  {
    name: "Docker's CA is named ca.pem",
    rightAtFirstSight: true,
    cause: "The registry's CA is in the right certs.d folder as ca.pem, and Docker reads only .crt files.",
    blames: [`/etc/docker/certs.d/${inside}/ca.pem`],
    machine: "docker",
    version: "2.1",
    image: insideImage,
    async arrange(site) {
      const { ca } = await site.insideRegistry({ tls: "private-ca" });
      await site.useProxy(proxy, ".corp.internal");
      await site.node.write(`/etc/docker/certs.d/${inside}/ca.pem`, `Bag Attributes\r\n${ca.replaceAll("\n", "\r\n")}`);
    },
    cure: (site) => site.sh(`cd /etc/docker/certs.d/${inside} && mv ca.pem ca.crt`),
  },
  {
    name: "a mirror may not resolve tags",
    rightAtFirstSight: true,
    cause: "The air gap's mirror has only the capability pull, so the tag is looked up at quay.io.",
    blames: [quayHosts],
    machine: "containerd",
    version: "2.1",
    async arrange(site) {
      await site.insideRegistry({ mirrorOf: "quay.io" });
      await site.write(
        quayHosts,
        'server = "https://quay.io"',
        `[host."https://${inside}"]`,
        '  capabilities = ["pull"] # Read-only.',
      );
    },
    cure: (site) => site.replace(quayHosts, '"pull"', '"pull", "resolve"'),
  },
  {
    name: "/etc/hosts sends the proxy to loopback",
    rightAtFirstSight: true,
    cause: "A developer's tunnel left a line in /etc/hosts that points the proxy's name at the node itself.",
    blames: ["/etc/hosts"],
    machine: "containerd",
    async arrange(site) {
      await site.useProxy();
      await site.append("/etc/hosts", "127.0.0.1\tjump  proxy.corp.test  # ssh -L");
    },
    cure: (site) => site.replace("/etc/hosts", "proxy.corp.test", ""),
  },
  {
    name: "the policy accepts another organisation",
    rightAtFirstSight: true,
    cause: "policy.json rejects by default, and accepts quay.io/acme-corp but not quay.io/acme.",
    blames: ["/etc/containers/policy.json"],
    machine: "podman",
    version: "2.1",
    async arrange(site) {
      await site.append("/etc/containers/containers.conf", `env = ${JSON.stringify(proxyLines())}`);
      const accept = [{ type: "insecureAcceptAnything" }];
      const transports = { docker: { "quay.io/acme-corp": accept, "docker.io/library": accept } };
      await writeJson(site, "/etc/containers/policy.json", { default: [{ type: "reject" }], transports });
    },
    cure: (site) => site.replace("/etc/containers/policy.json", "acme-corp", "acme"),
  },
  {
    name: "the unit may open only local sockets",
    rightAtFirstSight: false,
    cause: "A drop-in for every service has RestrictAddressFamilies without AF_INET, so containerd exits as it starts.",
    blames: ["/etc/systemd/system/service.d/50-baseline.conf"],
    machine: "containerd",
    async arrange(site) {
      await site.useProxy();
      await site.write(
        "/etc/systemd/system/service.d/50-baseline.conf",
        "[Service]",
        "RestrictAddressFamilies=AF_UNIX AF_NETLINK",
      );
    },
    cure: (site) => site.dropIn("50-baseline.conf"),
  },
  {
    name: "the store is out of inodes",
    rightAtFirstSight: true,
    cause: "Docker's disk has free space, but no free inodes.",
    blames: ["disk-full", "/var/lib/docker"],
    machine: "docker",
    arrange: (site) => site.useProxy(),
    later: (site) =>
      site.sh("cd /var/lib/docker && mount -o remount,nr_inodes=3000 . && mkdir spool && ! touch spool/{1..3000}"),
    cure: (site) => site.sh("rm -r /var/lib/docker/spool"),
  },
  {
    name: "a start script lost its mode",
    rightAtFirstSight: false,
    cause: "A restore dropped the execute bit of the ExecStartPre script, so containerd does not start.",
    blames: ["/usr/local/sbin/prepare-disks", `${dropIns}/40-disks.conf`],
    machine: "containerd",
    async arrange(site) {
      await site.useProxy();
      await site.write("/usr/local/sbin/prepare-disks", "#!/bin/sh", "mkdir -p /var/lib/containerd");
      await site.dropIn("40-disks.conf", "ExecStartPre=/usr/local/sbin/prepare-disks");
    },
    cure: (site) => site.sh("chmod +x /usr/local/sbin/prepare-disks"),
  },
  {
    name: "an empty trust store",
    rightAtFirstSight: false,
    cause: "An interrupted upgrade left the system's CA bundle empty, so no public certificate is trusted.",
    blames: ["/etc/ssl/certs/ca-certificates.crt"],
    machine: "rke2",
    async arrange(site) {
      await site.write("/etc/default/rke2-server", ...proxyLines());
      await site.sh("rm /etc/ssl/certs/* && touch /etc/ssl/certs/ca-certificates.crt");
    },
    cure: (site) => site.sh("update-ca-certificates --fresh"),
  },
  {
    name: "a wrong section hides a blocked token host",
    rightAtFirstSight: true,
    cause: "The proxy's lines are under [Unit], and behind that the proxy's allow-list lacks the token host.",
    blames: [pullDropIn],
    machine: "podman in a unit",
    async arrange(site) {
      await site.registry("quay.io", { tokenHost: "sso.quay.io" });
      site.lab.proxy.allow("quay.io");
      await site.useProxy();
      await site.replace(pullDropIn, "[Service]", "[Unit]\nAfter=network-online.target");
    },
    async cure(site) {
      await site.useProxy();
      site.lab.proxy.allow("sso.quay.io");
    },
  },
  {
    name: "a service mesh left a redirect",
    rightAtFirstSight: false,
    cause:
      "A removed service mesh left a NAT rule that sends the node's connections to port 5000 to a dead local port.",
    blames: ["node-firewall"],
    verdict: "reproduced",
    codes: ["direct-path-closed"],
    beyondAdvice: true,
    machine: "k3s",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry();
      await site.write("/etc/systemd/system/k3s.service.env", ...proxyLines(proxy, ".corp.internal"));
      await site.sh(
        "nft 'add table ip mesh; add chain ip mesh out { type nat hook output priority -100; }; add rule ip mesh out tcp dport 5000 dnat to 127.0.0.1:15001'",
      );
    },
    cure: (site) => site.sh("nft delete table ip mesh"),
  },
];
