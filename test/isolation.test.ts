import ipaddr from "ipaddr.js";
import { networkInterfaces } from "node:os";
import { describe, expect, test } from "vitest";
import { execIn, routesBetweenNodes, serve, sharedRig } from "./testing/lab.js";

const { rig, withLab } = sharedRig();
const inUplink = "nsenter --net=/run/pullrig-uplink ip";

// These read configuration only. Nothing is sent toward the outside to see whether it gets there.
test("the lab is closed, by its routes, addresses and resolvers", () =>
  withLab(async (lab, state) => {
    await lab.publish("quay.io/acme/app:1");
    const node = await lab.node({ egress: "open" });
    const { placement, plan } = await rig.start();
    const { docker } = placement.engine;
    const inLab = (address) => ipaddr.parse(address.split("/")[0]).match(ipaddr.parseCIDR(plan.subnet));

    const network = await docker.getNetwork(placement.network.name).inspect();
    expect(network).toMatchObject({ Internal: true, EnableIPv6: false });
    expect(ipaddr.parseCIDR(plan.subnet)[0].match(ipaddr.parseCIDR("198.18.0.0/15"))).toBe(true);
    const hostAddresses = Object.values(networkInterfaces())
      .flat()
      .filter(({ family }) => family === "IPv4");
    expect(hostAddresses.filter(({ address }) => inLab(address))).toEqual([]);

    const names = [
      `pullrig-${placement.runId}-gateway`,
      `pullrig-${placement.runId}-registry`,
      state.machines.booted[0].containerId,
    ];
    const [gateway, registry, machine] = await Promise.all(names.map((name) => docker.getContainer(name).inspect()));
    for (const { HostConfig, NetworkSettings } of [gateway, registry]) {
      expect(Object.keys(NetworkSettings.Networks)).toEqual([placement.network.name]);
      expect(HostConfig.Dns).toEqual([plan.gateway]);
    }
    // The node starts in the registry's network namespace, and none of its processes stays there.
    expect([`container:${names[1]}`, `container:${registry.Id}`]).toContain(machine.HostConfig.NetworkMode);
    const registrysNamespace = await execIn(docker, names[1], "readlink /proc/1/ns/net");
    const held = await node.run("readlink /proc/[0-9]*/ns/net /proc/[0-9]*/fd/* | grep ^net: | sort -u || :");
    expect(held.stdout).toMatch(/^net:\[\d+\]\n$/);
    expect(held.stdout).not.toBe(registrysNamespace);

    const defaultRoutes = [];
    for (const name of names) {
      const { HostConfig } = await docker.getContainer(name).inspect();
      expect(HostConfig).toMatchObject({ Privileged: false, PublishAllPorts: false });
      expect({ ...HostConfig.PortBindings, ...HostConfig.Binds }).toEqual({});
      expect(await execIn(docker, name, "cat /etc/resolv.conf")).toBe(`nameserver ${plan.gateway}\n`);

      const links = JSON.parse(await execIn(docker, name, "ip -json address show scope global"));
      const addresses = links.flatMap(({ addr_info }) => addr_info.flatMap(({ local }) => local ?? []));
      expect(addresses.map(inLab)).toEqual([true]);
      const routes = JSON.parse(await execIn(docker, name, "ip -json route show"));
      expect(routes.filter(({ dst }) => dst !== "default" && !inLab(dst))).toEqual([]);
      defaultRoutes.push(routes.find(({ dst }) => dst === "default")?.gateway);
    }
    // The node's way out leads to the gateway, which has none.
    expect(defaultRoutes).toEqual([undefined, undefined, plan.gateway]);

    // The node's uplink has no address, and sends all that is not for the node to the gateway, even for the bridge's address.
    const uplink = async (words) => JSON.parse((await node.run(`${inUplink} -json ${words}`)).stdout);
    const ownAddresses = (await uplink("address")).flatMap(({ ifname, addr_info }) =>
      ifname === "lo" ? [] : addr_info,
    );
    expect(ownAddresses).toEqual([]);
    expect(await uplink("route")).toMatchObject([
      { dst: "default", gateway: plan.gateway },
      { dst: plan.gateway },
      { dst: node.address, dev: "node" },
    ]);

    // Only an engine with SELinux would show their lack, by a node that does not boot.
    for (const name of [names[0], names[2]])
      expect((await docker.getContainer(name).inspect()).HostConfig.SecurityOpt).toContain("label=disable");

    const lookUp = await node.run("getent ahostsv4 unpublished.test");
    expect(lookUp.traffic).toMatchObject([{ seenBy: "dns", host: "unpublished.test", answer: "NXDOMAIN" }]);
    expect(inLab((await node.run("getent ahostsv4 quay.io")).stdout.split(" ")[0])).toBe(true);
  }));

describe("cells side by side", () => {
  const withTwoCells = (work) =>
    withLab(async (first) => {
      const firstNode = await first.node({ egress: "open" });
      await firstNode.useProxy();
      return withLab(async (second) => {
        const secondNode = await second.node({ egress: "open" });
        await secondNode.useProxy();
        return work(first, firstNode, second, secondNode);
      });
    });

  test("opposite rules for one host name do not affect each other", () =>
    withTwoCells(async (allowing, allowed, denying, denied) => {
      const [image] = await Promise.all([
        allowing.publish("quay.io/acme/app:1"),
        denying.publish("quay.io/acme/app:1"),
      ]);
      allowing.proxy.allow("quay.io");
      denying.proxy.deny("quay.io");

      const [good, bad] = await Promise.all([allowed.pull(image), denied.pull(image)]);

      expect(good).toSucceed({ via: "proxy" });
      expect(bad).toFailWith("proxy-denied", { via: "proxy" });
      const rules = ({ traffic }) => [...new Set(traffic.flatMap(({ rule }) => rule ?? []))];
      expect([rules(good), rules(bad)]).toEqual([["allow quay.io"], ["deny quay.io"]]);
    }));

  test("one cell cannot reach another's names, images, hosts, proxy or nodes", () =>
    withTwoCells(async (first, firstNode, second, secondNode) => {
      const [image, elsewhere] = await Promise.all([
        first.publish("quay.io/a/app:1"),
        first.publish("ghcr.io/a/app:1"),
      ]);
      await second.publish("quay.io/b/app:1");

      expect(await secondNode.pull(image)).toFailWith("not-found", { via: "proxy" });
      expect(await secondNode.pull(elsewhere, { client: "ctr" })).toFailWith("dns-failure", { via: "none" });

      const firstHost = (await firstNode.run("getent ahostsv4 quay.io")).stdout.split(" ")[0];
      for (const target of [`${firstHost}:443`, `${first.proxy.address}:3128`, `${firstNode.address}:22`]) {
        const dial = await secondNode.run(`socat /dev/null TCP:${target}`);
        expect(dial.traffic).toMatchObject([{ seenBy: "firewall", answer: "rejected" }]);
      }
      const tunnel = await secondNode.run(
        `curl --silent --show-error --proxy ${second.proxy.url} https://${firstHost}/v2/`,
      );
      expect(tunnel.traffic).toMatchObject([{ seenBy: "dns" }, { seenBy: "proxy", answer: "502" }]);
    }));
});

describe("a node that changes its own network", () => {
  const macIn = async (name) =>
    (await execIn((await rig.start()).placement.engine.docker, name, "cat /sys/class/net/eth0/address")).trim();
  const verdictsOf = ({ traffic }) => traffic.filter(({ seenBy }) => seenBy === "firewall").map(({ answer }) => answer);

  test("still meets the firewall, whichever way it takes to whichever machine", () =>
    withLab(async (lab, state) => {
      const { placement, plan } = await rig.start();
      const image = await lab.publish("quay.io/acme/app:1");
      await lab.site("inside.test", { files: { a: "a" }, internal: true });
      const [node, peer] = await Promise.all([lab.node({ egress: "reject" }), lab.node()]);
      const registryMac = await macIn(`pullrig-${placement.runId}-registry`);

      await withLab(async (otherLab, otherState) => {
        const stranger = await otherLab.node();
        for (const listener of [peer, stranger]) {
          await serve(listener, 443, "hello");
          await listener.run(`ip route add ${plan.subnet} dev eth0`);
        }
        const peerId = state.machines.booted.find(({ name }) => name === peer.name).containerId;
        const targets = [
          [lab.addressOf("quay.io"), registryMac, "rejected"],
          [lab.addressOf("inside.test"), registryMac, "passed"],
          [plan.registry, registryMac, "rejected"],
          [peer.address, await macIn(peerId), "passed"],
          [stranger.address, await macIn(otherState.machines.booted[0].containerId), "rejected"],
        ];
        const forEach = (line) => targets.map(([address, mac]) => line(address, mac)).join(" && ");
        const onLink = forEach((address) => `ip route replace ${address} dev eth0`);
        const ways = [
          `ip address add ${node.address}/20 dev eth0`,
          `nft flush ruleset && ip -all netns delete && ${onLink}`,
          forEach((address, mac) => `ip neighbour replace ${address} lladdr ${mac} dev eth0`),
          forEach((address) => `ip route replace ${address} via ${plan.registry} dev eth0`),
        ];
        for (const way of ways) {
          expect(await node.run(`${way} && ip neighbour flush all`)).toSucceed();
          for (const [address, , verdict] of targets) {
            const dial = await node.run(`socat /dev/null TCP:${address}:443,connect-timeout=10`);
            expect([dial.ok, verdictsOf(dial)], `${address} after ${way}`).toEqual([verdict === "passed", [verdict]]);
          }
        }
      });

      expect(await node.pull(image)).toFailWith("connection-refused", { via: "direct" });
      lab.firewall.set("quay.io", "open");
      expect(await node.pull(image)).toSucceed({ via: "direct" });
    }));

  test("is not taken for another node whose address it adds", () =>
    withLab(async (lab) => {
      await lab.site("files.test", { files: { a: "a" } });
      const [node, open] = await Promise.all([lab.node({ egress: "reject" }), lab.node({ egress: "open" })]);
      const site = lab.addressOf("files.test");
      const dial = `ip address add ${open.address}/32 dev eth0 && ip neighbour flush all &&
        socat /dev/null TCP:${site}:443,bind=${open.address},connect-timeout=1`;
      expect((await node.run(dial)).stderr).toContain("timed out");
      const { docker } = (await rig.start()).placement.engine;
      const seen = await execIn(docker, `pullrig-${rig.runId}-gateway`, "nft list set ip pullrig passed");
      expect(seen).not.toContain(`${open.address} .`);
      expect(await open.run("curl --fail https://files.test/a")).toSucceed({ via: "direct" });
    }));

  test("opens no connection with its uplink routed straight to the registry", () =>
    withLab(async (lab) => {
      await lab.site("files.test", { files: { a: "a" } });
      const node = await lab.node({ egress: "reject" });
      const site = lab.addressOf("files.test");
      const mac = await macIn(`pullrig-${rig.runId}-registry`);
      const reroute = `${inUplink} route add ${site} dev uplink && ${inUplink} neighbour add ${site} lladdr ${mac} dev uplink`;
      expect(await node.run(reroute)).toSucceed();
      const dial = `socat /dev/null TCP:${site}:443,connect-timeout=2`;
      expect((await node.run(dial)).stderr).toContain("timed out");
      lab.firewall.set("files.test", "open");
      expect((await node.run(dial)).stderr).toContain("timed out");
      expect(await node.run(`${inUplink} route delete ${site} && ${dial}`)).toSucceed({ via: "direct" });
    }));
});

describe("connections between two nodes", () => {
  const allDirect = Array(4).fill("direct");

  test("are recorded, and draw no redirect from the gateway", async () => {
    expect(await withLab((lab) => routesBetweenNodes(lab, 4))).toEqual({ routes: allDirect, redirects: 0 });
  });

  // This spoils the file's gateway, so it comes last.
  test("are recorded even if the gateway does send redirects", async () => {
    const { placement } = await rig.start();
    await execIn(placement.engine.docker, `pullrig-${placement.runId}-gateway`, "nft flush chain ip pullrig output");
    const { routes, redirects } = await withLab((lab) => routesBetweenNodes(lab, 4));
    expect(redirects).toBeGreaterThan(1);
    expect(routes).toEqual(allDirect);
  });
});
