import { expect, scenario, type Node, type UnitOutcome } from "pullrig";

async function restartWith(node: Node, ...lines: string[]): Promise<UnitOutcome> {
  await node.dropIn("containerd", "proxy.conf", `[Service]\n${lines.join("\n")}\n`);
  return node.restart("containerd");
}

scenario("2g the kernel takes a variable of 32 pages, and not a byte more", async ({ lab }) => {
  const node = await lab.node();
  const pageBytes = Number((await node.run("getconf PAGESIZE")).stdout);
  // The name, the equals sign and the closing NUL count too. With 4 KiB pages, 131,062 bytes are left.
  const longest = 32 * pageBytes - "NO_PROXY=\0".length;

  expect(await restartWith(node, `Environment=NO_PROXY=${"x".repeat(longest)}`)).toSucceed();
  expect((await node.environment("containerd")).NO_PROXY).toHaveLength(longest);

  const oneMore = await restartWith(node, `Environment=NO_PROXY=${"x".repeat(longest + 1)}`);
  expect(oneMore).toFailWith("argument-list-too-long");
});

scenario("2g systemd drops a line of 1 MiB and all after it, in silence", async ({ lab }) => {
  const node = await lab.node();
  // Padded with spaces, so that the kernel's limit plays no part.
  const withLineOf = (bytes: number): Promise<UnitOutcome> =>
    restartWith(node, "Environment=BEFORE=1", "Environment=LONG=1".padEnd(bytes), "Environment=AFTER=1");

  expect(await withLineOf(1_048_575)).toSucceed();
  expect(await node.environment("containerd")).toMatchObject({ BEFORE: "1", LONG: "1", AFTER: "1" });

  expect(await withLineOf(1_048_576)).toBeSilentlyIgnored("LONG", "AFTER");
  expect(await node.environment("containerd")).toMatchObject({ BEFORE: "1" });
});
