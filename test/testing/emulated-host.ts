import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { project } from "./cli.js";
import { startEngineProcess } from "./engine-process.js";
import { enterRoot } from "./forky-engine.js";

const bootSeconds = 1500;

// The machine can reach nothing, and only a port on the host's loopback address leads to it.
const dockerDropIn = `[Unit]
Requires=sys-subsystem-net-devices-eth0.device
After=sys-subsystem-net-devices-eth0.device

[Service]
ExecStartPre=ip address replace 10.0.2.15/24 dev eth0
ExecStartPre=ip link set eth0 up
ExecStart=
ExecStart=dockerd --host tcp://10.0.2.15:2375 --tls=false --containerd /run/containerd/containerd.sock
StandardError=journal+console
`;

const kernelArguments = [
  "root=/dev/nvme0n1 rw rootwait console=ttyS0 net.ifnames=0 mitigations=off",
  `systemd.default_timeout_start_sec=${bootSeconds} systemd.default_device_timeout_sec=${bootSeconds}`,
  "systemd.unit=docker.service systemd.firstboot=off",
];

// Debian's cloud kernel has NVMe and ext4 built in, and so needs no initrd.
const emulator = (folder, port) => `
  mount --bind '${folder}' srv
  ${enterRoot}
  mkdir /run/files
  mount --bind / /run/files
  mkfs.ext4 -q -d /run/files /srv/disk 8G
  qemu-system-x86_64 -accel tcg -smp 2 -m 2G -nodefaults -display none -serial stdio -no-reboot \\
    -kernel /boot/vmlinuz-* -append '${kernelArguments.join(" ")}' \\
    -drive file=/srv/disk,format=raw,cache=unsafe,if=none,id=disk -device nvme,drive=disk,serial=disk \\
    -netdev user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:${port}-:2375 -device virtio-net-pci,netdev=net,romfile= \\
    -device virtio-rng-pci </dev/null >>/srv/console.log 2>&1 &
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
