import { expect, test } from "vitest";
import { checkForwarding } from "./forward-chain.js";
import { checkDisk, checkInotify, checkKernel, checkSelinux, checkUserNamespace } from "./host-checks.js";

const reader = (files) => (path) => files[path] ?? "";
const levels = (findings) => Object.fromEntries(findings.map(({ subject, level }) => [subject, level]));

test("a kernel feature is a problem only when it is known to be absent", () => {
  const findings = checkKernel(
    reader({
      "/proc/filesystems": "nodev\tcgroup2\n",
      "/proc/config.gz":
        "CONFIG_OVERLAY_FS=y\nCONFIG_BRIDGE=m\nCONFIG_VETH=m\nCONFIG_MACVLAN=y\n# CONFIG_NF_TABLES is not set\n",
      "/proc/modules": "bridge 311296 0 - Live\n",
    }),
  );
  expect(levels(findings)).toEqual({
    cgroup2: "ok",
    overlay: "ok",
    bridge: "ok",
    veth: "note",
    macvlan: "ok",
    nf_tables: "problem",
  });
  expect(findings.filter(({ level, remedy }) => level !== "ok" && !remedy)).toEqual([]);
  expect(levels(checkKernel(reader({})))).toMatchObject({ cgroup2: "problem", nf_tables: "note" });
});

test.each([
  ["64", "problem"],
  ["128", "note"],
  ["512", "ok"],
  ["", "problem"],
])("%j inotify instances: %s", (limit, level) => {
  expect(checkInotify(reader({ "/proc/sys/fs/inotify/max_user_instances": limit }))[0].level).toBe(level);
});

test("less disk is needed once the images are built", () => {
  expect(checkDisk("/data", 2 * 2 ** 30, false)).toMatchObject({
    level: "problem",
    detail: expect.stringContaining("needs 4 GiB"),
  });
  expect(checkDisk("/data", 2 * 2 ** 30, true).level).toBe("ok");
});

test.each([
  [["name=seccomp,profile=default"], "2", undefined],
  [["name=userns"], "2", "problem"],
  [["name=rootless"], "1", "problem"],
  [["name=cgroupns", "name=rootless"], "2", "note"],
])("an engine with %j on cgroup v%s: %s", (options, cgroupVersion, level) => {
  expect(checkUserNamespace(options, cgroupVersion)[0]?.level).toBe(level);
});

test.each([
  ["1", "-P FORWARD DROP\n", "problem"],
  ["0", "-P FORWARD DROP\n", "ok"],
  ["1", "-P FORWARD ACCEPT\n-A FORWARD -j REJECT --reject-with icmp-host-prohibited\n", "problem"],
  ["1", "-P FORWARD DROP\n-A FORWARD -m physdev --physdev-is-bridged -j ACCEPT\n", "ok"],
])("with bridge filtering %s, the chain %j is %s", (filtering, chain, level) => {
  const read = reader({ "/proc/sys/net/bridge/bridge-nf-call-iptables": filtering });
  expect(checkForwarding(read, { "iptables-nft": chain }).level).toBe(level);
});

test("an engine with SELinux gets a note, and no other does", () => {
  expect(checkSelinux(["name=seccomp,profile=builtin", "name=selinux"])).toMatchObject([{ level: "note" }]);
  expect(checkSelinux(["name=apparmor"])).toEqual([]);
});
