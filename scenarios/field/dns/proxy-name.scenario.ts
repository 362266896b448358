import { expect, scenario } from "pullrig";

scenario(
  "the proxy's own name does not resolve",
  {
    about: {
      cause: "The node's name server does not know the proxy's host name.",
      fix: "Give the proxy by its address, or add its name to DNS.",
      report: "k3s-io/k3s#3030",
    },
  },
  async ({ lab }) => {
    const image = await lab.publish("quay.io/acme/app:1");
    lab.dns.set(lab.proxy.host, "NXDOMAIN");
    const node = await lab.node({ egress: "reject" });
    await node.dropIn("containerd", "proxy.conf", `[Service]\nEnvironment="HTTPS_PROXY=${lab.proxy.url}"\n`);
    expect(await node.restart("containerd")).toSucceed();

    expect(await node.pull(image)).toFailWith("proxy-unreachable", {
      via: "none",
      message: /proxyconnect tcp: dial tcp: lookup proxy\.corp\.test.*: no such host/,
    });

    await node.dropIn(
      "containerd",
      "proxy.conf",
      `[Service]\nEnvironment="HTTPS_PROXY=http://${lab.proxy.address}:${lab.proxy.port}"\n`,
    );
    expect(await node.restart("containerd")).toSucceed();
    expect(await node.pull(image)).toSucceed({ via: "proxy" });
  },
);
