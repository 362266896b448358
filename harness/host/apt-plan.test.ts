import { expect, test } from "vitest";
import { handInstalledHarms, parseAptPlan } from "./apt-plan.js";

test("new packages are harmless", () => {
  const simulation = `Reading package lists...
Inst runc (1.1.5+ds1-1 Debian:12/stable [amd64])
Inst libip6tc2:arm64 (1.8.9-2 Debian:12/stable [arm64]) []
Conf runc (1.1.5+ds1-1 Debian:12/stable [amd64])`;
  expect(parseAptPlan(simulation)).toEqual({ added: ["runc", "libip6tc2"], harms: [] });
});

test("any change to a package that is already there is a harm", () => {
  const simulation = `Remv containerd.io [1.7.27-1]
Inst libc6:amd64 [2.36-9] (2.36-9+deb12u1 Debian:12/stable [amd64])
Conf libc6:amd64 (2.36-9+deb12u1 Debian:12/stable [amd64])
Conf nginx (1.22.1-9 Debian:12/stable [amd64])`;
  expect(parseAptPlan(simulation).harms).toEqual([
    "remove containerd.io",
    "upgrade libc6",
    "configure the half-installed nginx",
  ]);
});

test("a hand-installed containerd matters only if the package would be added", () => {
  const exists = (path) => path === "/usr/local/bin/containerd";
  expect(handInstalledHarms(["runc", "containerd"], exists)).toEqual([
    "put the package containerd over your own /usr/local/bin/containerd",
  ]);
  expect(handInstalledHarms(["runc", "docker.io"], exists)).toEqual([]);
});
