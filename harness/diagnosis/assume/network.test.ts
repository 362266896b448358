import { expect, test } from "vitest";
import { dropIn } from "../analysis/testing/cases.js";
import { readFlags } from "../options.js";
import { assumeSetup } from "./setup.js";

test.each([
  ["svc:xxxxx%%40xxxxxx", "svc:Zebra%40quartz", { user: "svc", password: "xxxxx@xxxxxx" }],
  ["svc:x%%2578", "svc:a%254e", { user: "svc", password: "x%78" }],
  ["xxx_xxxx", "tok_1234", { user: "xxx_xxxx", password: "" }],
  ["svc:xxxx", "svc:longer", { user: "svc", password: "longer" }],
  ["svc:wrong", "svc:right", { user: "svc", password: "right" }],
])("with the login %s in the files, --proxy's %s is wanted as %j", (written, given, login) => {
  const files = [dropIn(`Environment=HTTPS_PROXY=http://${written}@p.test:1`)];
  const stated = readFlags({ proxy: `http://${given}@p.test:1` });
  const { setup } = assumeSetup(
    { runtime: { name: "containerd", unit: "containerd.service" }, files, outsideSettings: [], passwordsMasked: false },
    stated,
    "quay.io/a/b:1",
  );
  expect(setup.network.proxy.login).toEqual(login);
});
