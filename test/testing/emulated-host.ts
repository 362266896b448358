import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { project } from "./cli.js";
import { startEngineProcess } from "./engine-process.js";
import { enterRoot } from "./forky-engine.js";

const bootSeconds = 1500;

// The machine can reach nothing, and only a port on the host's loopback address leads to it.
const dockerDropIn = `[Service]
ExecStartPre=modprobe --all virtio_pci virtio_net
ExecStartPre=ip address replace 10.0.2.15/24 dev eth0
ExecStartPre=ip link set eth0 up
ExecStart=
ExecStart=dockerd --host tcp://10.0.2.15:2375 --tls=false --containerd /run/containerd/containerd.sock \\
  --iptables=false --ip6tables=false --bridge=none
StandardError=journal+console
`;

// These are slow in the emulator, and have no bearing on cgroups or AppArmor. Nor have Docker's firewall rules.
const skippedUnits = ["systemd-udev-trigger", "systemd-udevd", "ldconfig", "systemd-journal-catalog-update"];
// A host's profile also confines the same path in a node. The other profiles take minutes to compile.
const profilesForNodes = /^(runc|crun|podman|busybox|curl|unix-chkpwd|unprivileged_userns|systemd-.*)$/;

const kernelArguments = [
  "root=/dev/nvme0n1 rw rootwait console=ttyS0 net.ifnames=0 mitigations=off",
  `systemd.default_timeout_start_sec=${bootSeconds}`,
  "systemd.unit=docker.service systemd.firstboot=off",
  ...skippedUnits.map((unit) => `systemd.mask=${unit}.service`),
];

// Debian's cloud kernel has NVMe and ext4 built in, and so needs no initrd.
const emulator = (folder, port) => `
  mount --bind '${folder}' srv
  ${enterRoot}
  mkdir /run/files
  mount --bind / /run/files
  mkfs.ext4 -q -d /run/files /srv/disk 8G
  qemu-system-x86_64 -accel tcg -cpu qemu64,+rdrand -smp 2 -m 2G -nodefaults -display none -serial stdio -no-reboot \\
    -kernel /boot/vmlinuz-* -append '${kernelArguments.join(" ")}' \\
    -drive file=/srv/disk,format=raw,cache=unsafe,if=none,id=disk -device nvme,drive=disk,serial=disk \\
    -netdev user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:${port}-:2375 -device virtio-net-pci,netdev=net,romfile= \\
    </dev/null >>/srv/console.log 2>&1 &
  read -r _`;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Boots that root, with whatever images its engine holds, on its own kernel. It needs no /dev/kvm. */
export async function bootEmulatedHost(context, root) {
  const dropIns = join(root, "etc/systemd/system/docker.service.d");
  mkdirSync(dropIns, { recursive: true });
  writeFileSync(join(dropIns, "emulated.conf"), dockerDropIn);
  const profiles = join(root, "etc/apparmor.d");
  for (const entry of readdirSync(profiles, { withFileTypes: true })) {
    if (entry.isFile() && !profilesForNodes.test(entry.name)) rmSync(join(profiles, entry.name));
  }
  const [folder, port] = [project(context), await freePort()];
  const engine = await startEngineProcess({
    script: emulator(folder, port),
    cwd: root,
    address: `tcp://127.0.0.1:${port}`,
    log: join(folder, "console.log"),
    ownNetwork: false,
    seconds: bootSeconds,
  });
  context.onTestFinished(engine.stop);
  return engine;
}
