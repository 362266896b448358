import { expect, test } from "vitest";
import { readVersions } from "./node-versions.js";

const output = (version: string) =>
  `containerd github.com/containerd/containerd ${version} ${version}-1\r\nsystemd 257 (257.9-1)\r\n+PAM +AUDIT\r\n`;

test.each(["1.7.24~ds1", "v1.7.24", "1.7.24+unknown"])("reads containerd %s", (version) => {
  expect(readVersions(output(version), "1.7")).toEqual({
    containerd: "1.7.24",
    systemd: "257",
  });
});

test.each([output("2.10.1"), "sh: 1: containerd: not found\r\nsystemd 257 (257.9-1)"])("%j is not 2.1", (printed) => {
  expect(readVersions(printed, "2.1")).toBeUndefined();
});

test("other output is shown as it came", () => {
  expect(() => readVersions("not a version", "2.1")).toThrow(/printed:\nnot a version/);
});
