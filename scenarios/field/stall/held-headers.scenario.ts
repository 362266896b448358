import { expect, scenario } from "pullrig";
import { scannedNode } from "./scanned-node.js";

scenario(
  "a scanner holds a blob's headers for over 30 s",
  {
    about: {
      cause:
        "A virus scanner holds back a blob's headers for 40 s, and containerd waits, since it has no limit on that before 2.3.",
      report: "containerd/containerd#13682",
    },
  },
  async ({ lab }) => {
    const image = await lab.publish("quay.io/acme/app:1");
    const node = await scannedNode(lab, "5m");
    lab.proxy.fault({ type: "hold-headers", ms: 40_000, path: "*/blobs/*", times: 1 });

    const pull = await node.pull(image);
    expect(pull).toSucceed({ via: "proxy" });
    expect(pull.seconds).toBeGreaterThan(39);
  },
);
