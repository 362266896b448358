import { expect, scenario } from "pullrig";
import { binary, binaryContent, firstBoot, hostUnit, podmanTimedOut } from "./first-boot.js";

const firstbootUnit = "machine-config-daemon-firstboot";

scenario(
  "3d fix: copy the host unit's drop-in to the firstboot unit",
  { slow: true, containerd: "any" },
  async ({ lab }) => {
    const { node } = await firstBoot(lab, firstbootUnit);
    expect(await node.start(firstbootUnit)).toFailWith("dial-timeout", podmanTimedOut);

    expect(
      await node.run(`cd /etc/systemd/system && cp -r ${hostUnit}.service.d ${firstbootUnit}.service.d`),
    ).toSucceed();
    expect(await node.stop(firstbootUnit)).toSucceed();

    expect(await node.start(firstbootUnit)).toSucceed({ via: "proxy" });
    expect(await node.read(binary)).toBe(binaryContent);
  },
);
