import { expect, scenario } from "pullrig";
import { pause, privateRanges, runCharm } from "./charm.js";

const remedies = [
  { name: "2e workaround: the charm's own no_proxy is dogs", list: privateRanges, charm: { noProxy: "dogs" } },
  { name: "2f fix: a short list", list: "localhost,10.0.0.0/24", charm: {} },
  { name: "2f fix: CIDRs are left as they are", list: privateRanges, charm: { expandCidrs: false } },
];

for (const { name, list, charm } of remedies) {
  scenario(name, async ({ lab }) => {
    await lab.publish(pause);
    const node = await lab.node({ egress: "drop" });

    expect(await runCharm(node, { model: { proxy: lab.proxy.url, noProxy: list }, ...charm })).toSucceed();

    expect(await node.sandbox({ imageOnly: true })).toSucceed({ via: "proxy" });
  });
}
