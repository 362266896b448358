import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { project } from "./cli.js";
import { startEngineProcess } from "./engine-process.js";
import { forkyRoot } from "./forky-root.js";
import { succeed } from "./package.js";

/** A copy of the forky root, whose Docker uses the containerd image store. It is removed when the test ends. */
export async function forkyHost(context) {
  const root = project(context);
  await succeed(root, ["cp", "--archive", "--reflink=auto", `${await forkyRoot()}/.`, "."]);
  mkdirSync(join(root, "etc/docker"), { recursive: true });
  writeFileSync(join(root, "etc/docker/daemon.json"), JSON.stringify({ features: { "containerd-snapshotter": true } }));
  return root;
}

/** Lines of shell that make the current folder the root. dockerd cannot start containers in a mere chroot. */
export const enterRoot = `
  mount --rbind . "$PWD"
  cd "$PWD"
  mount -t proc proc proc
  mount --rbind /sys sys
  mount --rbind /dev dev
  mount -t tmpfs tmpfs run
  cp -L /etc/resolv.conf /etc/hosts etc
  pivot_root . mnt
  umount --lazy /mnt
  cd /
  export PATH=/usr/sbin:/usr/bin TMPDIR=/tmp`;

// Both daemons stop in good order, so that their data can be used again.
const daemons = (flags) => `
  containerd >>/engine.log 2>&1 &
  containerd=$!
  until [ -S /run/containerd/containerd.sock ]; do kill -0 $containerd; sleep 0.1; done
  dockerd --host unix:///docker.sock --exec-opt native.cgroupdriver=cgroupfs ${flags.join(" ")} >>/engine.log 2>&1 &
  dockerd=$!
  read -r _ || kill $dockerd
  wait $dockerd
  kill $containerd
  wait $containerd`;

function flagsThatSpareTheHost() {
  const flags = ["--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false"];
  // "none" would delete the docker0 of the host's own Docker.
  return existsSync("/sys/class/net/docker0") ? flags : [...flags, "--bridge=none"];
}

/**
 * The Docker of that root, on this kernel. Online, it shares the host's network and so can build. Offline, it has a
 * network namespace of its own, and its firewall rules are on.
 */
export async function startForkyEngine({ onTestFinished }, root, { online }) {
  const engine = await startEngineProcess({
    script: enterRoot + daemons(online ? flagsThatSpareTheHost() : []),
    cwd: root,
    address: `unix://${root}/docker.sock`,
    log: join(root, "engine.log"),
    ownNetwork: !online,
  });
  onTestFinished(engine.stop);
  return engine;
}
