import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { exportImages } from "../harness/engine/images/transfer.js";
import { UsageError } from "../harness/support/errors.js";
import { mediaTypes } from "../harness/services/media-types.js";
import { tarOf } from "../harness/support/tar-of.js";
import { execIn, sharedRig } from "./testing/lab.js";

const { rig, withLab } = sharedRig();
const { oci } = mediaTypes;
const scratch = mkdtempSync(join(tmpdir(), "pullrig-from-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const json = (value) => Buffer.from(JSON.stringify(value));
const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
const pathOf = ({ digest }) => `blobs/${digest.replace(":", "/")}`;
const named = (entry, name) => ({ ...entry, annotations: { "io.containerd.image.name": name } });
const without = (files, ...blobs) =>
  Object.fromEntries(Object.entries(files).filter(([name]) => !blobs.map(pathOf).includes(name)));

/** A string stands for a symbolic link. */
function tar(files, prefix = "") {
  const entries = Object.entries(files).map(([name, content]) => ({
    name: prefix + name,
    ...(typeof content === "string" ? { type: "symlink", linkname: content } : { content }),
  }));
  return buffer(tarOf(entries));
}

function saved(bytes) {
  const path = join(mkdtempSync(join(scratch, "archive-")), "my image.tar");
  writeFileSync(path, bytes);
  return path;
}

function folder(files) {
  const root = mkdtempSync(join(scratch, "layout-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    if (typeof content === "string") symlinkSync(content, join(root, name));
    else writeFileSync(join(root, name), content);
  }
  return root;
}

/** Builds images into one store of blobs. */
function blobStore() {
  const blobs = {};
  function add(mediaType, bytes) {
    const descriptor = { mediaType, digest: digestOf(bytes), size: bytes.length };
    blobs[pathOf(descriptor)] = bytes;
    return descriptor;
  }
  async function image(architecture, { os = "linux", bytes = 2000, urls } = {}) {
    const plain = await tar({ data: randomBytes(bytes) });
    const layer = { ...add(oci.layer, gzipSync(plain, { level: 0 })), urls };
    const rootfs = { type: "layers", diff_ids: [digestOf(plain)] };
    const config = add(oci.config, json({ os, architecture, rootfs }));
    const manifest = add(oci.manifest, json({ schemaVersion: 2, mediaType: oci.manifest, config, layers: [layer] }));
    return { entry: { ...manifest, platform: { os, architecture } }, layer };
  }
  const index = (...manifests) => add(oci.index, json({ schemaVersion: 2, mediaType: oci.index, manifests }));
  const layout = (...manifests) => ({
    ...blobs,
    "index.json": json({ schemaVersion: 2, manifests }),
    "oci-layout": json({ imageLayoutVersion: "1.0.0" }),
  });
  return { image, index, layout };
}

/** The layout of `docker save` before Docker 25, with a layer that repeats. */
async function olderLayout(architecture, ...names) {
  const layer = await tar({ data: randomBytes(2000) });
  const rootfs = { type: "layers", diff_ids: [digestOf(layer), digestOf(layer)] };
  const files = { "a/layer.tar": layer, "b/layer.tar": "../a/layer.tar" };
  const images = names.map((name) => {
    const config = json({ os: "linux", architecture, rootfs, author: name });
    const Config = `${digestOf(config).slice(7)}.json`;
    files[Config] = config;
    return { Config, RepoTags: [name], Layers: ["a/layer.tar", "b/layer.tar"] };
  });
  return { ...files, "manifest.json": json(images) };
}

test("a user's own image is published from every form, and bad input leaves the lab sound", () =>
  withLab(async (lab) => {
    const engine = await rig.engine();
    const { architecture, docker } = engine;
    const booting = lab.node();
    const store = blobStore();
    const [ours, other, attestation] = [
      await store.image(architecture),
      await store.image("s390x"),
      await store.image("unknown", { os: "unknown" }),
    ];
    const index = store.index(ours.entry, other.entry, attestation.entry);
    const whole = store.layout(index);
    const older = await olderLayout(architecture, "app:1");
    const twoSaved = saved(await tar(await olderLayout(architecture, "quay.io/own/first:1", "quay.io/own/second:1")));
    const twoListed = folder(store.layout(named(other.entry, "quay.io/own/a:1"), named(ours.entry, "quay.io/own/b:1")));
    const wholeTar = await tar(whole);
    const foreign = await store.image(architecture, { urls: ["https://layers.test/a"] });

    const refused = [
      [{ from: "pullrig-no-such-image:1" }, /no image "pullrig-no-such-image:1" on the engine.*Build or load/],
      [{ from: join(scratch, "absent.tar") }, /no such file.*absent\.tar.*Check the path/],
      [{ from: new URL("https://files.test/a.tar") }, /anything but a local file/],
      [{ from: 7 }, /takes a name, a path or a file URL/],
      [{ from: twoSaved, files: {} }, /cannot take `files` with `from`/],
      [{ from: twoSaved, format: "oci" }, /cannot take `format` with `from`/],
      [{ from: twoSaved }, /several images \(quay.io\/own\/first:1, quay.io\/own\/second:1\)/],
      [{ from: twoListed }, /several images \(quay.io\/own\/a:1, quay.io\/own\/b:1\)/],
      [{ from: saved("FROM scratch\n") }, /not a tar archive/],
      [{ from: folder({ Dockerfile: json("") }) }, /no index.json or manifest.json/],
      [{ from: saved(wholeTar.subarray(0, 1500)) }, /cut short/],
      [{ from: saved(gzipSync(wholeTar).subarray(0, 3000)) }, /cut short/],
      [{ from: folder({ ...whole, "index.json": Buffer.from("{") }) }, /index.json is not valid/],
      [{ from: folder({ ...whole, [pathOf(ours.layer)]: randomBytes(ours.layer.size) }) }, /has the digest/],
      [{ from: saved(await tar({ ...older, "a/layer.tar": wholeTar })) }, /a\/layer.tar has the digest/],
      [{ from: folder(store.layout(other.entry)) }, /for linux\/s390x, and the engine runs linux.*--platform/],
      [{ from: folder(without(whole, ours.layer)) }, `${pathOf(ours.layer)} is missing`],
      [{ from: folder(store.layout({ ...index, digest: "sha256:../../../a" })) }, /manifests.0.digest/],
      [{ from: folder({ "manifest.json": json([{ Config: "../a.json" }]) }) }, /"..\/a.json" leads out/],
      [{ from: folder({ ...whole, [pathOf(index)]: twoSaved }) }, /leads out/],
      [{ from: saved(await tar(whole, "../")) }, /leads out/],
    ];
    for (const [options, message] of refused) {
      const error = await lab.publish("quay.io/own/bad:1", options).catch((error) => error);
      expect.soft(error, String(message)).toBeInstanceOf(UsageError);
      expect.soft(error.message).toMatch(message);
    }

    const node = await booting;
    await node.useProxy();
    const flat = store.layout(ours.entry, other.entry);
    const partial = without(whole, other.layer, attestation.entry);
    const forms = [
      ["folder", folder(whole), index.digest],
      ["tar", pathToFileURL(saved(wholeTar)), index.digest],
      ["wrapped", saved(gzipSync(await tar(whole, "./image/"))), index.digest],
      ["flat", folder(flat), digestOf(flat["index.json"])],
      ["two-tags", folder(store.layout(named(index, "a:1"), named(index, "a:2"))), index.digest],
      ["b", twoListed, ours.entry.digest],
      ["partial", saved(await tar(partial))],
      ["older", saved(await tar(older))],
      ["second", twoSaved],
    ];
    for (const [name, from, digest = "sha256:"] of forms) {
      const byDigest = await lab.publish(`quay.io/own/${name}:1`, { from, byDigest: true });
      expect.soft(byDigest).toContain(`quay.io/own/${name}@${digest}`);
      expect.soft(await node.pull(`quay.io/own/${name}:1`), name).toSucceed({ via: "proxy" });
    }
    const everyPlatform = { client: "ctr", args: ["--all-platforms"], env: { HTTPS_PROXY: lab.proxy.url } };
    expect.soft(await node.pull("quay.io/own/partial:1", everyPlatform)).toSucceed();
    const otherLayer = `https://quay.io/v2/own/folder/blobs/${other.layer.digest}`;
    const fetched = await node.run(`curl -fsS -x ${lab.proxy.url} ${otherLayer} | sha256sum`);
    expect.soft(fetched.stdout).toContain(other.layer.digest.slice(7));

    // The registry's storage is memory, and a user's layer stays out of it.
    const large = blobStore();
    const { entry } = await large.image(architecture, { bytes: 8e6 });
    await lab.publish("quay.io/own/large:1", { from: folder(large.layout(entry)) });
    expect(await node.pull("quay.io/own/large:1")).toSucceed();
    const containers = await docker.listContainers();
    const registry = containers.find(({ Names }) => Names[0].includes(rig.runId) && Names[0].endsWith("registry"));
    expect(parseInt(await execIn(docker, registry.Id, "du -sk /var/lib/docker-registry"))).toBeLessThan(4000);

    const local = `pullrig-test/own-${rig.runId}:1`;
    await buffer(await docker.loadImage(Readable.from([await lab.archive(local)])));
    try {
      const archive = saved(gzipSync(await buffer(exportImages(engine, [local], new AbortController().signal))));
      expect(await node.pull(await lab.publish("quay.io/own/saved:1", { from: archive }))).toSucceed();
      const image = await lab.publish("registry.corp.test/own/local:1", { from: local, internal: true });
      expect(await node.pull(image, { client: "ctr" })).toSucceed({ via: "direct" });
      const ran = await node.runContainer(image, { command: ["cat", "/etc/image-name"] });
      expect(ran.stdout).toContain(local);
    } finally {
      await docker.getImage(local).remove();
    }

    const unwelcome = lab.publish("quay.io/own/foreign:1", { from: folder(store.layout(foreign.entry)) });
    await expect(unwelcome).rejects.toThrow("The registry refused a manifest");
    expect(await node.run("true")).toSucceed();
  }));
