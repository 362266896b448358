import { expect, test } from "vitest";
import { prepareCase } from "../diagnosis/case.js";
import { findingsOf } from "../diagnosis/find/index.js";
import { dropIn, dropInPath, folderOf } from "../diagnosis/read/testing/inputs.js";
import { weighEvidence } from "./burden.js";
import { observation, onVersion } from "./output/testing/reproductions.js";

const image = "quay.io/acme/app:1";
const timedOut = `failed to pull and unpack image "${image}": failed to do request: Head "https://quay.io/v2/acme/app/manifests/1": dial tcp 203.0.113.7:443: i/o timeout\n`;
const pulled = { observed: observation(), failure: null, reproduced: false };

function judged(known, fields) {
  const tried = { setup: known.setup, alternatives: [], doubts: [], ...onVersion("1.7", undefined, fields) };
  return weighEvidence(known, tried, [tried]);
}

test.for([
  ["fails alike whatever is mended", {}, "reproduced"],
  ["pulls", pulled, "cannot-tell"],
])("a finding is no longer seen if the lab's node %s", async ([, fields, verdict]) => {
  const node = folderOf({ [dropInPath]: dropIn.replace("HTTPS", "HTTP") });
  const known = await prepareCase([node], { log: "log" }, timedOut);
  expect(findingsOf(known)).toMatchObject([{ basis: "seen" }]);
  expect(judged(known, fields)).toMatchObject({ verdict, findings: [{ basis: "likely" }] });
});

test("an answer about one of a node's runtimes says that it rests on that choice", async () => {
  const known = await prepareCase([folderOf({ [dropInPath]: dropIn, "/etc/containers/registries.conf": "" })], {
    image,
  });
  const { verdict, restsOn } = judged(known, pulled);
  expect(verdict).toBe("works");
  expect(restsOn[0]).toMatch(/files of podman too, and containerd is assumed/);
});
