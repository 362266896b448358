// The keys of daemon.json and the flags of dockerd that do not affect a pull, from `dockerd --help` and its manual.
import { HarmlessList } from "../../sanitize/settings.js";

const plainStore = "|overlay2|overlayfs|vfs";

/** A list's key is its flag's name with an s, and a key may hold an object, so many names end in a wildcard. */
export const harmlessInDocker = new HarmlessList({
  "": String.raw`ExecStart=dockerd host hosts H group G pidfile p tls* api-cors-header debug D l log-* raw-logs
    metrics-addr label* experimental validate help version v shutdown-timeout live-restore data-root graph g exec-*
    storage-driver=${plainStore} s=${plainStore} storage-opt* containerd* cri-containerd runtimes* add-runtime init
    init-path default-* cgroup-parent cpu-rt-* oom-score-adjust selinux-enabled seccomp-profile no-new-privileges
    cdi-spec-dir* node-generic-resource* builder* swarm-* bridge b bip* fixed-cidr* ip ip-* iptables ip6tables ipv6 icc
    mtu dns* host-gateway-ip* userland-proxy* allow-direct-routing firewall-backend bridge-accept-fwmark
    network-control-plane-mtu max-concurrent-uploads allow-nondistributable-artifacts
    max-concurrent-downloads=\d+ max-download-attempts=[1-9]\d*`,
});

/** The keys of the client's config.json. Another context, or a credential helper, can fail a pull that dockerd never sees. */
export const harmlessInDockerClient = new HarmlessList({
  "": `auths* proxies* *Format detachKeys experimental stackOrchestrator HttpHeaders* plugins* aliases* features*
    cliPluginsExtraDirs pruneFilters currentContext=|default`,
});
