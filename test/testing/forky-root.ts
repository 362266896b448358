import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { mirrorSetting } from "../../harness/engine/images/settings.js";
import { cachePath, packagePath } from "../../harness/support/paths.js";
import { succeed } from "./package.js";

const packages = {
  engine: ["docker.io", "iptables", "nftables", "iproute2", "mount", "tini"],
  machine: ["systemd-sysv", "dbus", "udev", "apparmor", "kmod", "linux-image-cloud-amd64"],
  // Taken from here, they need not be installed on the host.
  emulator: ["qemu-system-x86", "e2fsprogs"],
};

/** A folder with Debian forky in it, which holds a newer engine, a kernel and an emulator. It is made once. */
export async function forkyRoot() {
  const include = Object.values(packages).flat().join();
  const root = cachePath(`forky-${createHash("sha256").update(include).digest("hex").slice(0, 12)}`);
  if (existsSync(root)) return root;

  const partial = `${root}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  await succeed(packagePath(), [process.execPath, "bin/pullrig.js", "setup", "--yes"], { PULLRIG_BASE: "bootstrap" });
  const options = [
    // Its mounts are then in a namespace, and never under the folder that the next try removes.
    "--mode=unshare",
    "--variant=apt",
    `--include=${include}`,
    "--keyring=/usr/share/keyrings/debian-archive-keyring.gpg",
    '--aptopt=Acquire::Check-Valid-Until "false"',
  ];
  const source = `deb ${mirrorSetting() ?? "http://deb.debian.org/debian"} forky main`;
  await succeed(packagePath(), ["mmdebstrap", ...options, "forky", partial, source], { INITRD: "No" });
  renameSync(partial, root);
  return root;
}
