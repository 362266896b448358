import { expect, test } from "vitest";
import { withoutMirror } from "./mirrors.js";

test.for([
  [
    "hosts-toml",
    '[host."https://old.test/v2/a"]\n  capabilities = [\n "pull",\n]\n[host."https://old.test/v2/a".header]\nx = "1"\n[host."https://old.test:5000"]\n',
    '# [host."https://old.test/v2/a"]\n#   capabilities = [\n#  "pull",\n# ]\n# [host."https://old.test/v2/a".header]\n# x = "1"\n[host."https://old.test:5000"]\n',
  ],
  ["hosts-toml", 'server = "https://old.test"\n', '# server = "https://old.test"\n'],
  ["containerd-config", 'endpoint = ["https://old.test", "https://b.test"]\n', 'endpoint = ["https://b.test"]\n'],
  [
    "daemon-json",
    '{ "registry-mirrors": ["https://b.test", "https://old.test/"] }',
    '{ "registry-mirrors": ["https://b.test" ] }',
  ],
  [
    "registries-yaml",
    "    endpoint:\n      - https://old.test\n      - https://b.test\n",
    "    endpoint:\n#       - https://old.test\n      - https://b.test\n",
  ],
  [
    "registries-conf",
    '[[registry]]\nlocation = "quay.io"\n[[registry.mirror]]\nlocation = "old.test/quay"\ninsecure = true\n[[registry.mirror]]\nlocation = "b.test"\n',
    '[[registry]]\nlocation = "quay.io"\n# [[registry.mirror]]\n# location = "old.test/quay"\n# insecure = true\n[[registry.mirror]]\nlocation = "b.test"\n',
  ],
])("a mirror is taken out of %s, and the others stay", ([role, before, after]) => {
  const { content } = withoutMirror({ path: "/a", role, content: Buffer.from(before) }, "old.test");

  expect(content.toString()).toBe(after);
});
