import { expect, test } from "vitest";
import { readFlags } from "./options.js";

test.for([
  ["nerdctl", { runtime: undefined, client: "nerdctl", needsContainerd: true }],
  ["crictl", { runtime: undefined, client: "cri", needsContainerd: false }],
  ["CRIO", { runtime: "cri-o", client: undefined }],
])("--runtime %s", ([runtime, stated]) => {
  expect(readFlags({ runtime, out: "out" })).toMatchObject(stated);
});
