// A fourth set of nodes that were invented without a look at the rules.
import { daemonJson, writeJson } from "../clutter.js";
import type { Row } from "../row.js";
import { inside, insideImage, login, proxy, proxyLines } from "../site.js";

const dropIns = "/etc/systemd/system/containerd.service.d";
const defaultHosts = "/etc/containerd/certs.d/_default/hosts.toml";
const quayHosts = "/etc/containerd/certs.d/quay.io/hosts.toml";
const quayMirror = "/etc/containers/registries.conf.d/60-quay.conf";
const k3sVariables = "/etc/systemd/system/k3s.service.env";
const snapVariables = "/var/snap/microk8s/current/args/containerd-env";
const contentStore = "/var/lib/containerd/io.containerd.content.v1.content";
const scratch = "/etc/containers/containers.conf.d/30-scratch.conf";

const loginWith = (password: string): object => ({
  auths: { [inside]: { auth: btoa(`${login.user}:${password}`) } },
});

export const tickets4: Row[] = [
  {
    name: "the client's context is a removed rootless Docker",
    rightAtFirstSight: false,
    cause: "root's current context names the socket of a rootless Docker that is gone. The system's dockerd is sound.",
    blames: ["/root/.docker/config.json", "docker-context"],
    verdict: "cannot-tell",
    codes: [],
    machine: "docker",
    arrange: (site) => site.useProxy(),
    later: (site) =>
      site.sh(
        "docker context create rootless --docker host=unix:///run/user/1000/docker.sock && docker context use rootless",
      ),
    cure: (site) => site.sh("docker context use default"),
  },
  {
    name: "a profile script unsets the client's proxy",
    rightAtFirstSight: true,
    cause: "The daemon and /etc/environment have the proxy, but a profile script unsets it for the client that pulls.",
    blames: ["/etc/profile.d/zz-kubectl.sh"],
    machine: "nerdctl",
    async arrange(site) {
      await site.useProxy();
      await site.append("/etc/environment", ...proxyLines());
      await site.write("/etc/profile.d/zz-kubectl.sh", "# kubectl hangs otherwise.", "unset HTTP_PROXY HTTPS_PROXY");
    },
    cure: (site) => site.sh("rm /etc/profile.d/zz-kubectl.sh"),
  },
  {
    name: "an old podman login outranks the new file",
    rightAtFirstSight: false,
    cause: "The new password is in root's auth.json, but an old podman login under /run is read first.",
    blames: ["/run/containers/0/auth.json"],
    machine: "podman",
    version: "1.6",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry({ login });
      await writeJson(site, "/root/.config/containers/auth.json", loginWith(login.password));
      await writeJson(site, "/run/containers/0/auth.json", loginWith("PLANTED-old"));
    },
    cure: (site) => site.sh("rm /run/containers/0/auth.json"),
  },
  {
    name: "a removed cache left _default",
    rightAtFirstSight: false,
    cause: "An uninstalled peer-to-peer cache left a _default hosts.toml whose server is a dead local port.",
    blames: [defaultHosts],
    verdict: "cannot-tell",
    codes: [],
    machine: "containerd",
    version: "2.1",
    async arrange(site) {
      await site.useProxy();
      await site.write(defaultHosts, "server = 'http://127.0.0.1:30020'", "[host.'http://127.0.0.1:30021']");
    },
    cure: (site) => site.sh(`rm ${defaultHosts}`),
  },
  {
    name: "a template's True hides the mirror's CA",
    rightAtFirstSight: true,
    cause: "A template wrote Python's True into hosts.toml, so it is ignored. The mirror also has an unknown CA.",
    blames: [quayHosts],
    machine: "containerd",
    async arrange(site) {
      await site.insideRegistry({ mirrorOf: "quay.io", tls: "private-ca" });
      await site.write(quayHosts, 'server = "https://quay.io"', `[host."https://${inside}"]`, "  skip_verify = True");
    },
    cure: (site) => site.replace(quayHosts, "True", "true"),
  },
  {
    name: "a spare copy of the CA ends in .cert",
    rightAtFirstSight: true,
    cause: "Beside the right ca.crt lies a copy named .cert, which Docker takes for a client certificate with no key.",
    blames: [`/etc/docker/certs.d/${inside}/corp-root.cert`],
    machine: "docker",
    version: "1.6",
    image: insideImage,
    async arrange(site) {
      const { ca } = await site.insideRegistry({ tls: "private-ca" });
      for (const name of ["ca.crt", "corp-root.cert"])
        await site.node.write(`/etc/docker/certs.d/${inside}/${name}`, ca);
    },
    cure: (site) => site.sh(`rm /etc/docker/certs.d/${inside}/corp-root.cert`),
  },
  {
    name: "curly quotes that no longer matter",
    rightAtFirstSight: true,
    cause: "The proxy resets connections to quay.io. An old drop-in has curly quotes, but a later one replaces it.",
    blames: ["registry-not-allowed", "connection-cut"],
    machine: "containerd",
    version: "1.6",
    async arrange(site) {
      await site.dropIn("05-proxy.conf", "Environment=“HTTPS_PROXY=http://squid.dc0.corp.test:3128”");
      await site.useProxy();
      site.lab.proxy.deny("quay.io", { refusal: "reset" });
    },
    cure: (site) => site.lab.proxy.clearRules(),
  },
  {
    name: "a masked daemon hides an old proxy port",
    rightAtFirstSight: false,
    cause: "containerd was masked for maintenance and left so. Meanwhile the proxy moved from port 8080 to 3128.",
    blames: ["/etc/systemd/system/containerd.service", "daemon-down"],
    machine: "containerd",
    arrange: (site) => site.useProxy("http://proxy.corp.test:8080"),
    later: (site) => site.sh("systemctl mask --now containerd"),
    async cure(site) {
      await site.sh("systemctl unmask containerd");
      await site.useProxy();
    },
  },
  {
    name: "the content store is read-only",
    rightAtFirstSight: false,
    cause: "A backup job left the content store mounted read-only. The network and the settings are sound.",
    blames: [contentStore, "/var/lib/containerd", "store-read-only"],
    machine: "containerd",
    arrange: (site) => site.useProxy(),
    later: (site) => site.sh(`mkdir -p ${contentStore} && mount --bind -o ro ${contentStore} ${contentStore}`),
    cure: (site) => site.sh(`umount ${contentStore}`),
  },
  {
    name: "podman's scratch disk is gone",
    rightAtFirstSight: false,
    cause: "image_copy_tmp_dir names a folder on a disk that is no longer mounted, so no layer can be saved.",
    blames: [scratch, "/mnt/scratch/tmp"],
    machine: "podman",
    async arrange(site) {
      await site.append("/etc/containers/containers.conf", `env = ${JSON.stringify(proxyLines())}`);
      await site.write(scratch, "[engine]", 'image_copy_tmp_dir = "/mnt/scratch/tmp"');
    },
    cure: (site) => site.sh(`rm ${scratch}`),
  },
  {
    name: "k3s speaks TLS to the proxy, beside a sound containerd",
    rightAtFirstSight: true,
    cause: "k3s has https:// in the plain proxy's URL. The sound drop-in belongs to a containerd that does not run.",
    blames: [k3sVariables],
    machine: "k3s",
    async arrange(site) {
      await site.write(`${dropIns}/http-proxy.conf`, "[Service]", ...proxyLines().map((line) => `Environment=${line}`));
      await site.write(k3sVariables, `HTTP_PROXY='${proxy}'`, "HTTPS_PROXY='https://proxy.corp.test:3128'");
    },
    cure: (site) => site.replace(k3sVariables, "https://", "http://"),
  },
  {
    name: "NO_PROXY lacks the registry's object store",
    rightAtFirstSight: true,
    cause:
      "The internal registry redirects layers to an internal store, which NO_PROXY lacks and the proxy cannot reach.",
    blames: [snapVariables, "no-proxy-not-listed"],
    machine: "microk8s",
    image: insideImage,
    async arrange(site) {
      await site.insideRegistry({ redirect: { blobs: "s3.storage.internal" } });
      site.lab.firewall.set("s3.storage.internal", "open");
      site.lab.proxy.cannotReach("s3.storage.internal");
      await site.write(snapVariables, ...proxyLines(proxy, ".corp.internal"));
    },
    cure: (site) => site.replace(snapVariables, ".corp.internal", ".corp.internal,.storage.internal"),
  },
  {
    name: "Docker's mirror serves only Docker Hub, and the proxy is for builds",
    rightAtFirstSight: true,
    cause: "registry-mirrors does not apply to quay.io, and the proxy in config.json is for containers, not dockerd.",
    blames: ["/etc/docker/daemon.json", "/root/.docker/config.json", "no-proxy-set"],
    machine: "docker",
    version: "2.1",
    async arrange(site) {
      await site.insideRegistry({ mirrorOf: "quay.io" });
      await writeJson(site, "/etc/docker/daemon.json", { ...daemonJson, "registry-mirrors": [`https://${inside}`] });
      await writeJson(site, "/root/.docker/config.json", { proxies: { default: { httpsProxy: proxy } } });
    },
    cure: (site) => site.useProxy(),
  },
  {
    name: "the mirror is for digests only",
    rightAtFirstSight: true,
    cause: "The air gap's mirror has pull-from-mirror = digest-only, copied from OpenShift, and the pull is by tag.",
    blames: [quayMirror],
    machine: "podman in a unit",
    version: "2.1",
    async arrange(site) {
      await site.insideRegistry({ mirrorOf: "quay.io" });
      const mirror = ["[[registry.mirror]]", `location = "${inside}/acme"`, 'pull-from-mirror = "digest-only"'];
      await site.write(quayMirror, "[[registry]]", 'prefix = ""', 'location = "quay.io/acme"', ...mirror);
    },
    cure: (site) => site.replace(quayMirror, "digest-only", "all"),
  },
  {
    name: "the daemon reads another config.toml",
    rightAtFirstSight: true,
    cause: "A vendor's drop-in starts containerd with its own config, which lacks the config_path of the mirror.",
    blames: ["/opt/platform/containerd.toml", `${dropIns}/70-platform.conf`],
    machine: "containerd",
    async arrange(site) {
      await site.insideRegistry({ mirrorOf: "quay.io" });
      await site.write(quayHosts, `[host."https://${inside}"]`, 'capabilities = ["pull", "resolve"]');
      await site.write("/opt/platform/containerd.toml", "version = 2", "[debug]", 'level = "warn"');
      const start = "ExecStart=/usr/bin/containerd $PLATFORM_ARGS";
      await site.dropIn(
        "70-platform.conf",
        'Environment="PLATFORM_ARGS=-c /opt/platform/containerd.toml"',
        "ExecStart=",
        start,
      );
    },
    cure: (site) => site.sh(`rm ${dropIns}/70-platform.conf`),
  },
];
