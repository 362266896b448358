// Each runs in a harness of its own, whose peak memory sizes.ts reads.
import { randomBytes } from "node:crypto";
import { expect, scenario, type Lab, type PublishOptions } from "pullrig";

const megabyte = 1_000_000;
/** Longer than gzip's window, so that repeats of it do not compress. */
const noise = randomBytes(megabyte);

async function publish(lab: Lab, files: PublishOptions["files"]): Promise<void> {
  expect(await lab.publish("quay.io/acme/large", { files, byDigest: true })).toContain("@sha256:");
}

function* gigabyte(): Generator<Buffer> {
  for (let count = 0; count < 1000; count++) yield Buffer.from(noise);
}

scenario("no files", ({ lab }) => publish(lab, {}));

scenario("a streamed gigabyte", ({ lab }) => publish(lab, { large: gigabyte() }));

scenario("a buffer held", async ({ lab }) => {
  const held = Buffer.alloc(500 * megabyte, noise);
  await publish(lab, { small: held.subarray(0, 1) });
});

scenario("a buffer published", ({ lab }) => publish(lab, { large: Buffer.alloc(500 * megabyte, noise) }));
