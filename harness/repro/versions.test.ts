import { describe, expect, test } from "vitest";
import { diagnose } from "../diagnosis/analysis/index.js";
import { evidenceOf, file, setupOf, step } from "../diagnosis/analysis/testing/cases.js";
import { runtimeOf } from "../diagnosis/runtimes/index.js";
import { adaptToLab } from "./runtimes/containerd-config.js";
import { inLab } from "./runtimes/index.js";
import { onOwnVersion, withoutOtherVersions } from "./versions.js";

const images = "plugins.'io.containerd.cri.v1.images'";
const config = (text, version = 3) =>
  file("/etc/containerd/config.toml", "containerd-config", `version = ${version}\n${text}\n`);
const mirror = '[host."https://mirror.test"]\n';
const hosts = (folder = "quay.io", text = mirror, owner = "containerd") =>
  file(`/etc/${owner}/certs.d/${folder}/hosts.toml`, "hosts-toml", text);
const path = (value) => `[${images}.registry]\nconfig_path = "${value}"`;
const [oneFolder, twoFolders] = [path("/etc/containerd/certs.d"), path("/etc/containerd/certs.d:/etc/docker/certs.d")];
const older = config('[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "/etc/containerd/certs.d"', 2);
const local = `[${images}]\nuse_local_image_pull = true`;
const login = `[${images}.registry.configs."quay.io".auth]\nusername = "u"`;
const endpoint = `[${images}.registry.mirrors."quay.io"]\nendpoint = ["https://mirror.test"]`;
const newerImport = [
  config('imports = ["/etc/containerd/a.toml"]', 2),
  file("/etc/containerd/a.toml", "containerd-config", "version = 3\n"),
];
const registries = (at, text) => file(at, "registries-conf", text);
const table = (name) => `[[registry]]\nlocation = "${name}"\nblocked = true\n`;
const daemonJson = (settings) => file("/etc/docker/daemon.json", "daemon-json", JSON.stringify(settings));
const runtime = (name, more = {}) => ({ runtime: { name, unit: `${name}.service`, ...more } });

function obstacleOn(ours, runtimeVersion, files, rest = {}) {
  const known = { setup: setupOf(files, {}, { runtimeVersion, ...rest }), assumptions: [] };
  return withoutOtherVersions(known, [{ observed: { containerd: ours }, alternatives: [] }]).known.obstacle;
}

describe("a result on another version", () => {
  test.each([
    ["1.6.20", "1.6.16", [older, hosts("_default")], {}, /lab's .* reads the hosts folder _default.* v1.6.16 /],
    ["1.7.24", "1.7.32", [older, hosts("quay.io", 'server = "https://m.test"')], {}, /no \[host\].* v1.7.32 /],
    ["2.1.9", "2.0.0", [config(`${oneFolder}\n${login}`)], { client: "sandbox" }, /pause image.* v2.0.0 /],
    ["2.1.9", "2.0.5", [config(twoFolders), hosts()], {}, /has a colon.*--containerd 2.0 /],
    ["2.1.9", "2.2.5", [config(local), hosts()], {}, /default for config_path.*--containerd 2.2 /],
    ["2.1.9", "2.2.1", [config(endpoint)], {}, /refuses the two together.* v2.2.1 /],
    ["2.1.9", "2.3.1", newerImport, {}, /customer's containerd refuses an import.*--containerd 2.3 /],
    ["2.3.4", "2.3.5", newerImport, {}, /lab's containerd 2.3.4 refuses an import.* v2.3.5 /],
    ["2.1.9", "3.0.0", [config(oneFolder), hosts()], {}, /newer than any/],
    ["26.1.5", "23.0.6", [daemonJson({ "registry-mirrors": ["https://m.test/hub"] })], runtime("docker"), /a path/],
    ["28.5.2", "29.1.3", [hosts("quay.io", mirror, "docker")], runtime("docker", { isStoreAssumed: true }), /store/],
    [
      "5.8.6",
      "6.1.1",
      [registries("/etc/containers/registries.rootful.conf.d/a.conf", table("quay.io"))],
      runtime("podman"),
      /also takes registries from/,
    ],
  ])("says nothing with %s for %s", (ours, theirs, files, rest, words) => {
    expect(obstacleOn(ours, theirs, files, rest)).toMatch(words);
  });

  test.each([
    ["1.6.20", "1.6.17", [older, hosts("_default")], {}],
    ["2.1.9", "2.0.1", [config(`${oneFolder}\n${login}`)], { client: "sandbox" }],
    ["2.1.9", "2.2.5", [config(local), hosts("ghcr.io")], {}],
    ["2.1.9", "2.2.5", [config(`${local}\n${oneFolder}`), hosts()], {}],
    ["2.2.7", "2.2.5", [config(local), hosts()], {}],
    ["2.1.9", undefined, [config(local), hosts()], {}],
    ["29.0.0", "29.1.3", [hosts("quay.io", mirror, "docker")], runtime("docker", { isStoreAssumed: true })],
    ["5.8.6", "6.1.1", [registries("/usr/share/containers/registries.conf", table("ghcr.io"))], runtime("podman")],
  ])("stands with %s for %s (%#)", (ours, theirs, files, rest) => {
    expect(obstacleOn(ours, theirs, files, rest)).toBeUndefined();
  });
});

test.each([
  ["containerd", "2.3.1", true, "2.3", "containerd 2.3 was used"],
  ["containerd", "2.3.1", false, "2.1", "--containerd 2.3 downloads"],
  ["containerd", "1.7.12", true, "1.7", "nearest built-in"],
  ["rke2", "1.31.5", false, "1.7", "containerd 1.7 was used"],
  ["rke2", "1.31.6", false, "2.1", "--containerd 2.0 downloads"],
  ["rke2", "1.34.6", true, "2.2", "containerd 2.2 was used"],
  ["k3s", "1.36.2", true, "2.3", "containerd 2.3 was used"],
  ["microk8s", "1.32.3", true, "1.6", "containerd 1.6 was used"],
  ["microk8s", "1.34.1", true, "1.7", "containerd 1.7 was used"],
  ["microk8s", "1.35.0", true, "2.1", "containerd 2.1 was used"],
  ["microk8s", "1.36.0", true, "2.2", "containerd 2.2 was used"],
  ["podman", "6.1.1", true, "2.1", "the podman of the built-in node 2.1"],
])("%s %s, with its download at hand %s, runs on %s", async (name, runtimeVersion, isAtHand, versions, words) => {
  const setup = setupOf([], {}, { runtimeVersion, ...runtime(name) });
  const { label, assumption } = runtimeOf(setup).assumeVersion(setup);
  const known = { setup, versions: label, versionAssumption: assumption, assumptions: [assumption] };
  expect(await onOwnVersion(known, async () => isAtHand)).toMatchObject({
    versions,
    assumptions: [expect.stringContaining(words)],
  });
});

test("the versions that the user chose are kept", async () => {
  const known = { setup: setupOf([], {}, { runtimeVersion: "2.3.1" }), versions: "1.7" };
  expect(await onOwnVersion(known, async () => true)).toBe(known);
});

test.each([
  ["2.1.9", "version = 3", expect.stringContaining("stands in for 2.3")],
  ["2.3.4", "version = 4", undefined],
])("containerd %s gets a config of version 4 with %s", (labContainerd, line, standIn) => {
  const setup = setupOf([config("", 4)], {}, { labContainerd });
  expect(adaptToLab(setup, setup.files)[0].content.toString()).toContain(line);
  expect(inLab(setup).standIn(setup)).toEqual(standIn);
});

test.each([
  ["config-path-list", "2.1.9", twoFolders],
  ["no-proxy-set", "2.1.9", `[${images}]\ndiscard_unpacked_layers = true\n${twoFolders}`],
  ["no-proxy-set", "2.1.9", `[${images}]\ndisable_snapshot_annotations = false\n${twoFolders}`],
  ["no-proxy-set", "2.1.9", `[${images}]\nimage_pull_with_sync_fs = true\n${twoFolders}`],
  ["no-config-path", "2.1.9", local],
  ["no-proxy-set", "2.2.5", local],
  ["no-config-path", "2.2.5", ""],
])("an unused mirror leads to %s on %s (%#)", (code, containerd, text) => {
  const pull = step("connection-refused", { seenBy: "firewall", host: "quay.io" });
  expect(diagnose(evidenceOf(setupOf([config(text), hosts()]), { containerd, pull }))[0].code).toBe(code);
});
