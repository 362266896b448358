import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { collectScript } from "../../harness/diagnosis/collect/index.js";
import { project, pullrig } from "./cli.js";

/** Runs collect's script on the node, and gives its archive. */
export async function collectOn(node, args) {
  // The lab's CA stands for the public ones, so it must not lie among those that the customer added.
  await node.run(
    "mv /usr/local/share/ca-certificates/pullrig.crt /usr/share/ca-certificates && echo pullrig.crt >>/etc/ca-certificates.conf",
  );
  await node.write("/root/collect.sh", collectScript());
  const collected = await node.run(["sh", "/root/collect.sh", ...args, "/root/node.tar.gz"]);
  expect(collected.ok, collected.stderr).toBe(true);
  return { collected, archive: await node.readBytes("/root/node.tar.gz") };
}

/** Breaks a node, runs the printed script on it, and gives the archive to `repro`. */
export async function collectAndRepro(context, withLab, breakNode) {
  const script = await pullrig(["collect"], {});
  const archive = await withLab(async (lab) => {
    const node = await lab.node({ egress: "reject" });
    await breakNode(node);
    await node.write("/root/collect.sh", script.output);
    const collected = await node.run("sh /root/collect.sh /root/node.tar.gz");
    expect(collected).toSucceed({ via: "none" });
    expect(collected.stderr).toBe("");
    expect(collected.stdout).toContain("Made /root/node.tar.gz");
    return node.readBytes("/root/node.tar.gz");
  });
  const cwd = project(context, { "node.tar.gz": archive });

  const run = await pullrig(["repro", "node.tar.gz", "--image", "quay.io/acme/app:1", "--egress", "reject"], { cwd });

  expect(run.status, run.output).toBe(1);
  const { results } = JSON.parse(readFileSync(join(cwd, "pullrig-repro/repro.json"), "utf8"));
  expect(results, run.output).toMatchObject([
    { label: "1.7", failure: "connection-refused", route: "direct", fix: { proved: true } },
  ]);
  return { packed: gunzipSync(archive).toString("latin1"), causes: results[0].causes };
}

/** A node has no `patch`, so this machine's mends a copy of the files, in an empty folder. */
export async function applyDiff(node, diff, folder) {
  if (diff === "") return;
  const paths = new Set(
    [...diff.matchAll(/^(?:--- a|\+\+\+ b|rename (?:from|to) )\/?(\S+)/gm)].map(([, path]) => `/${path}`),
  );
  for (const path of paths) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if ((await node.run(["test", "-e", path])).ok) writeFileSync(join(folder, path), await node.readBytes(path));
  }
  execFileSync("patch", ["-p1", "--batch", "--fuzz=0"], { cwd: folder, input: diff });
  for (const path of paths) {
    if (existsSync(join(folder, path))) await node.write(path, readFileSync(join(folder, path)));
    else await node.run(["rm", "-f", path]);
  }
}

function standIn(unit, settings, files = {}) {
  const lines = [
    "[Unit]",
    "Conflicts=containerd.service",
    "After=containerd.service",
    "[Service]",
    "Type=notify",
    ...settings,
  ];
  return { unit, files: { [`/etc/systemd/system/${unit}`]: `${lines.join("\n")}\n`, ...files } };
}

const containerdWith = (environmentFile) => [`EnvironmentFile=-${environmentFile}`, "ExecStart=/usr/bin/containerd"];
const snapArgs = "/var/snap/microk8s/current/args";
const crioSocket = "unix:///run/crio.sock";

/** A customer's node for each runtime. Where the lab lacks the program, a real one runs under its unit and reads its variables. */
export const machines = {
  containerd: { unit: "containerd.service" },
  docker: { unit: "docker.service", node: { runtime: "docker" } },
  podman: { node: { runtime: "podman" } },
  "podman in a unit": {
    runtime: "podman",
    node: { runtime: "podman" },
    pullingUnit: "image-pull.service",
    files: {
      "/etc/systemd/system/image-pull.service":
        "[Service]\nType=oneshot\nExecStart=/usr/bin/podman pull quay.io/acme/app:1\n",
    },
  },
  // An archive does not say which command was typed.
  nerdctl: {
    runtime: "containerd",
    flags: ["--runtime", "nerdctl"],
    pull: { client: "ctr", local: true, as: "login" },
  },
  "cri-o": {
    ...standIn("crio.service", [
      "EnvironmentFile=-/etc/default/crio",
      `ExecStart=/usr/bin/podman system service --time 0 ${crioSocket}`,
    ]),
    node: { runtime: "podman" },
    pull: { env: { CONTAINER_HOST: crioSocket } },
  },
  k3s: standIn("k3s.service", containerdWith("/etc/systemd/system/k3s.service.env")),
  rke2: standIn("rke2-server.service", containerdWith("/etc/default/rke2-server")),
  microk8s: {
    ...standIn("snap.microk8s.daemon-containerd.service", containerdWith(`${snapArgs}/containerd-env`)),
    version: "1.6",
  },
};
