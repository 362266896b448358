import { expect, scenario, type ScenarioContext } from "pullrig";

// The lab reaches no download site. So this tarball is not upstream's: it has Debian's binaries, from an ordinary node.
const packTarball = `cd /usr && tar -c bin/containerd bin/containerd-shim-runc-v2 bin/ctr | gzip -1 |
  tee /tmp/containerd.tar.gz | sha256sum`;

async function serveRelease({ lab, containerd: { version } }: ScenarioContext) {
  const donor = await lab.node({ name: "donor" });
  const packed = await donor.run(packTarball);
  const path = `/containerd/containerd/releases/download/v${version}/containerd-${version}-linux.tar.gz`;
  await lab.site("github.com", { files: { [path]: await donor.readBytes("/tmp/containerd.tar.gz") } });
  return { version, sha256: packed.stdout.split(" ")[0] };
}

/** Runs the play on a node with no runtime, and then pulls as the kubelet would. */
async function pullAfter(play: string, context: ScenarioContext) {
  const { lab } = context;
  const [node, release, image] = await Promise.all([
    lab.node({ runtime: "none", packages: ["ansible-core"], egress: "reject" }),
    serveRelease(context),
    lab.publish("quay.io/acme/app:1"),
  ]);
  for (const file of [play, "install.yml"]) await node.copy(new URL(file, import.meta.url), `/root/${file}`);

  const variables = JSON.stringify({ ...release, image, proxy: lab.proxy.url });
  const played = await node.run(["ansible-playbook", "--extra-vars", variables, `/root/${play}`], {
    env: { LC_ALL: "C.UTF-8", ANSIBLE_PIPELINING: "true" },
  });
  expect(played).toSucceed({ via: "proxy" });
  return node.pull(await lab.publish("quay.io/acme/workload:1"));
}

scenario("an Ansible play installs containerd through the proxy", { containerd: "any" }, async (context) => {
  expect(await pullAfter("play.yml", context)).toSucceed({ via: "proxy" });
});

scenario("a play that gives the proxy only to its tasks strands the daemon", { containerd: "any" }, async (context) => {
  expect(await pullAfter("broken-play.yml", context)).toFailWith("connection-refused", { via: "direct" });
});
