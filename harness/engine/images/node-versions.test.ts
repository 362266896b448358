import { expect, test } from "vitest";
import { checkVersions } from "./node-versions.js";

const output = (version: string) =>
  `containerd github.com/containerd/containerd ${version} ${version}-1\r\nsystemd 257 (257.9-1)\r\n+PAM +AUDIT\r\n`;

test.each(["1.7.24~ds1", "v1.7.24", "1.7.24+unknown"])("reads containerd %s", (version) => {
  expect(checkVersions(output(version), { suite: "trixie", containerd: "1.7" })).toEqual({
    containerd: "1.7.24",
    systemd: "257",
  });
});

test("a suite that has moved on is an error with the next step", () => {
  expect(() => checkVersions(output("2.10.1"), { suite: "forky", containerd: "2.1" })).toThrow(
    /forky gave containerd 2.10.1, but images\/versions.json expects 2.1. Change that row's label to "2.10"/,
  );
});

test("other output is shown as it came", () => {
  expect(() => checkVersions("not a version", { suite: "forky", containerd: "2.1" })).toThrow(
    /printed:\nnot a version/,
  );
});
