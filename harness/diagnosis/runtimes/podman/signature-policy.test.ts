import { expect, test } from "vitest";
import { parseReference } from "../../../formats/image-reference.js";
import { readJson } from "../../../formats/json.js";
import { sanitize } from "../../sanitize/index.js";
import { podmanService } from "./places.js";
import { accepting, scopeFor } from "./signature-policy.js";

const path = "/etc/containers/policy.json";
const fileOf = (text) => ({ path, role: "signature-policy", source: path, content: Buffer.from(text) });
const withScopes = (docker) => fileOf(JSON.stringify({ default: [accepting], transports: { docker } }, null, 2));

test.for([
  ["quay.io/acme/app:1", "quay.io/acme"],
  ["quay.io/acme-two/app:1", "quay.io"],
  ["quay.io:5000/acme/app:1", "default"],
  ["images.corp.test/app:1", "*.corp.test"],
  ["nginx", "docker.io/library/nginx"],
])("the rule for %s is that of %s", ([image, scope]) => {
  const names = ["quay.io", "quay.io/acme", "*.corp.test", "docker.io/library/nginx"];
  const file = withScopes(Object.fromEntries(names.map((name) => [name, [accepting]])));
  expect(scopeFor(parseReference(image), readJson(file).root).key.text).toBe(scope);
});

test("a signature requirement stays out of the lab, and the lines keep their numbers", () => {
  const file = withScopes({ "a.test": [{ type: "signedBy", keyPath: "/etc/key" }], "b.test": [{ type: "reject" }] });
  const [{ content }] = sanitize([file], podmanService).files;
  expect(JSON.parse(content).transports.docker).toEqual({ "a.test": [accepting], "b.test": [{ type: "reject" }] });
  expect(`${content}`.split("\n")).toHaveLength(`${file.content}`.split("\n").length);
});

test.for(["{", "[]", '{"default": "PLANTED"}', '{"transports": {"docker": "PLANTED"}}'])("%s is left out", (text) => {
  expect(sanitize([fileOf(text)], podmanService)).toMatchObject({ files: [], refusedFiles: [path] });
});
