import { expect, test } from "vitest";
import { file } from "../../formats/testing/files.js";
import { ShownLines } from "./shown-lines.js";

test("a member of an inline table that is not shown keeps its comma", () => {
  const line = "plugins.cri = { enable_selinux = false, sandbox_image = 'a' }";
  const shown = new ShownLines();
  shown.add([file("/etc/containerd/config.toml", "containerd-config", line)]);
  expect(shown.of(Buffer.from(line)).toString()).toBe(line.replace("false", "***"));
});
