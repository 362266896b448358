// A node with a runtime's whole config must pull as one with the sanitized config does, unless a setting is called unknown.
import { parse, stringify } from "smol-toml";
import { describe, expect, test } from "vitest";
import { prepareCase } from "../harness/diagnosis/case.js";
import { actionsFor } from "../harness/repro/rebuild/plan.js";
import { builtInVersions } from "../harness/support/versions.js";
import { project } from "./testing/cli.js";
import { sharedRig } from "./testing/lab.js";

const { withLab } = sharedRig();
const labels = builtInVersions.map(({ label }) => label);
const mirror = "mirror.corp.test";

/** Tries configs at one path of one node. */
function trials(context, lab, node, { runtime, path, registry, others = {} }) {
  let pulls = 0;

  async function inLab(text) {
    const input = project(context, { ...others, [path]: text });
    const { setup, unexplained } = await prepareCase([input], { image: `${registry}/acme/app:1`, runtime });
    const written = actionsFor(setup).find((action) => action.do === "write" && action.path === path);
    return { sanitized: written.content.toString(), unknown: unexplained.map(({ text }) => text) };
  }

  async function pullWith(text) {
    const image = `${registry}/acme/app:${++pulls}`;
    await lab.publish(image);
    await node.write(path, text);
    if (runtime !== "podman") {
      await node.run(["systemctl", "reset-failed"]);
      expect(await node.restart(runtime)).toSucceed();
    }
    const { failure, traffic } = await node.pull(image);
    return { failure, askedMirror: traffic.some(({ host }) => host === mirror) };
  }

  async function expectAlike(text, what) {
    const { sanitized, unknown } = await inLab(text);
    expect(unknown, what).toEqual([]);
    const whole = await pullWith(text);
    expect(await pullWith(sanitized), what).toEqual(whole);
    return whole;
  }
  return { inLab, expectAlike };
}

function leavesOf(table, above = []) {
  return Object.entries(table).flatMap(([key, value]) =>
    typeof value === "object" && !Array.isArray(value)
      ? leavesOf(value, [...above, key])
      : { path: [...above, key], value },
  );
}

function withChanges(config, changes) {
  const copy = structuredClone(config);
  for (const { path, value } of changes)
    path.slice(0, -1).reduce((table, key) => table[key], copy)[path.at(-1)] = value;
  return copy;
}

describe.concurrent("the whole config and the sanitized one pull alike", { timeout: 240_000 }, () => {
  test.for(labels)("on containerd %s", (label, context) =>
    withLab(async (lab) => {
      await lab.registry(mirror, { mirrorOf: "quay.io" });
      const node = await lab.node({ egress: "open" });
      const others = { "/etc/containerd/certs.d/quay.io/hosts.toml": `[host."https://${mirror}"]\n` };
      await node.write(...Object.entries(others)[0]);
      const path = "/etc/containerd/config.toml";
      const { inLab, expectAlike } = trials(context, lab, node, {
        runtime: "containerd",
        path,
        registry: "quay.io",
        others,
      });
      const { stdout } = await node.run("containerd config default");
      expect(await expectAlike(stdout, "the default")).toEqual({ failure: null, askedMirror: false });

      // Only a local pull splits this at the colon, so the mirror shows which way containerd 2.1 has pulled.
      const config = parse(
        stdout.replace(/(registry\]\s+config_path = )\S+/, '$1"/etc/containerd/certs.d:/etc/docker/certs.d"'),
      );
      const changes = leavesOf(config).flatMap(({ path, value }) => {
        if (typeof value === "boolean") return { path, value: !value };
        return /^(max_)?concurrent_/.test(path.at(-1)) ? { path, value: value + 1 } : [];
      });
      const before = await inLab(stringify(config));
      const [harmless, local] = [[], []];
      for (const change of changes) {
        const text = stringify(withChanges(config, [change]));
        const { sanitized, unknown } = await inLab(text);
        if (unknown.length > 0) expect(unknown).toEqual([change.path.at(-1)]);
        else if (sanitized.replaceAll(" ", "") === before.sanitized.replaceAll(" ", "")) harmless.push(change);
        else if ((await expectAlike(text, change.path.join("."))).askedMirror) local.push(change.path.at(-1));
      }
      expect(harmless.length).toBeGreaterThan(10);
      const allHarmless = await expectAlike(stringify(withChanges(config, harmless)), "the harmless keys");
      expect(allHarmless).toEqual({ failure: null, askedMirror: label === "1.6" || label === "1.7" });
      if (label === "2.1")
        expect(local.sort()).toEqual([
          ...["disable_snapshot_annotations", "discard_unpacked_layers", "image_pull_with_sync_fs"],
          ...["max_concurrent_downloads", "use_local_image_pull"],
        ]);
    }, label),
  );

  test("on Docker, each of whose flags is classified", (context) =>
    withLab(async (lab) => {
      await lab.registry(mirror, { mirrorOf: "docker.io" });
      const node = await lab.node({ egress: "open", runtime: "docker" });
      const { stdout } = await node.run("dockerd --help");
      const flags = [...stdout.matchAll(/^ +(?:-\w, )?--([\w-]+)/gm)].map(([, name]) => name);
      const command = `/usr/bin/dockerd ${flags.map((name) => `--${name}=1`).join(" ")}`;
      const input = project(context, { "/etc/systemd/system/docker.service": `[Service]\nExecStart=${command}\n` });
      const { unexplained } = await prepareCase([input], { image: "quay.io/acme/app:1" });
      expect(flags.length).toBeGreaterThan(60);
      expect(unexplained.map(({ text }) => text).sort()).toEqual([
        "authorization-plugin",
        "config-file",
        "rootless",
        "storage-driver",
        "userns-remap",
      ]);

      // dockerd prints no config, but its help gives the defaults.
      const defaults = [...stdout.replace(/\n {20,}/g, " ").matchAll(/--([\w-]+) .*\(default (true|\d+|"[\w/]+")\)$/gm)]
        .map(([, key, value]) => [key, JSON.parse(value)])
        // A node cannot have Docker's firewall.
        .filter(([key]) => !/^(ip|icc)/.test(key));
      expect(defaults.length).toBeGreaterThan(8);
      const { expectAlike } = trials(context, lab, node, {
        runtime: "docker",
        path: "/etc/docker/daemon.json",
        registry: "docker.io",
      });
      for (const [change, outcome] of [
        [{}, { failure: null, askedMirror: false }],
        [
          {
            "registry-mirrors": [`https://${mirror}`],
            "max-concurrent-downloads": 1,
            "max-download-attempts": 1,
            dns: ["192.0.2.1"],
          },
          { failure: null, askedMirror: true },
        ],
        [{ proxies: { "https-proxy": "http://127.0.0.1:9" } }, { failure: "proxy-unreachable" }],
      ])
        expect(
          await expectAlike(JSON.stringify({ ...Object.fromEntries(defaults), ...change }, null, 2)),
        ).toMatchObject(outcome);
    }));

  test("on podman, whose library CRI-O shares", (context) =>
    withLab(async (lab) => {
      await lab.registry(mirror, { mirrorOf: "quay.io" });
      const node = await lab.node({ egress: "open", runtime: "podman" });
      const { expectAlike } = trials(context, lab, node, {
        runtime: "podman",
        path: "/etc/containers/registries.conf",
        registry: "quay.io",
      });
      const mirrored = { location: "quay.io", mirror: [{ location: mirror }] };
      for (const [registry, outcome] of [
        [mirrored, { failure: null, askedMirror: true }],
        [
          { ...mirrored, "mirror-by-digest-only": true },
          { failure: null, askedMirror: false },
        ],
        [{ ...mirrored, mirror: [{ location: mirror, "pull-from-mirror": "digest-only" }] }, { askedMirror: false }],
        [{ location: "quay.io", blocked: true }, { failure: "registry-blocked" }],
      ])
        expect(
          await expectAlike(stringify({ "credential-helpers": ["containers-auth.json"], registry: [registry] })),
        ).toMatchObject(outcome);

      const config = trials(context, lab, node, {
        runtime: "podman",
        path: "/etc/containers/containers.conf",
        registry: "ghcr.io",
      });
      const stock = await node.read("/etc/containers/containers.conf");
      expect(await config.expectAlike(stock)).toMatchObject({ failure: null });
      const proxied = `${stock}\nenv = ["A=b", "https_proxy=http://127.0.0.1:9"]\n`;
      expect(await config.expectAlike(proxied)).toMatchObject({ failure: "proxy-unreachable" });
    }));
});
