import { join } from "node:path";
import { expect, test } from "vitest";
import { prepareCase } from "../../case.js";
import { sanitize } from "../../sanitize/index.js";
import { readCustomer } from "../index.js";
import { dropIn, dropInPath, folderOf, proxy } from "../testing/inputs.js";

const hosts = '[host."http://mirror.corp.test"]\n  capabilities = ["pull"]\n';
const certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
const key = "-----BEGIN EC PRIVATE KEY-----\nPLANTED\n-----END EC PRIVATE KEY-----\n";
const node = (files) => folderOf({ [dropInPath]: dropIn, ...files });

test.for([
  ["/etc/containerd/certs.d/quay.io/hosts.tml", hosts, "toml", true],
  ["/opt/site/mirror", hosts, "toml", true],
  ["/etc/containerd/registries.yml", "mirrors:\n  quay.io:\n    endpoint: [http://m]\n", "yaml", true],
  ["/etc/containerd/daemon.json", '{\n "insecure-registries": ["m"]\n}', "json", true],
  ["/opt/site/containerd", `export HTTPS_PROXY="${proxy}"\n`, "variables", true],
  ["/etc/containerd/cert.d/quay.io/ca.txt", certificate + key, "certificate", true],
  ["/etc/containerd/cert.d/quay.io/client.pem", key, "key", true],
  ["/etc/containerd/cert.d/quay.io/client.key", "PLANTED", "key", true],
  ["/etc/containers/auth.json", '{ "auths": { "registry.test": {} } }', "json", false],
  ["/root/corp-ca.pem", certificate, "certificate", false],
  ["/etc/containerd/certs.d/quay.io/hosts.toml.bak", hosts, "toml", false],
])("%s is kept by what it holds, and stays out of the lab", async ([path, content, holds, mayAffectPull]) => {
  const { customer, unexplained } = await prepareCase([node({ [path]: content })], { image: "quay.io/acme/app:1" });

  const stray = customer.files.find((file) => file.path === path);
  expect(stray).toMatchObject({ role: "stray", holds, mayAffectPull });
  expect(`${stray.content}`).not.toContain("PLANTED");
  expect(sanitize(customer.files).files.map((file) => file.path)).not.toContain(path);
  expect(customer.ignored.join()).toContain(path);
  expect(unexplained.map(({ source }) => source)).toEqual(mayAffectPull ? [path] : []);
});

test("among the many files of a sosreport, those near a runtime's folders are still read", async () => {
  const many = Object.fromEntries(Array.from({ length: 250 }, (_, at) => [`etc/other/${at}`, ""]));
  const { files } = await readCustomer([node({ ...many, "etc/containerd/hosts.toml": hosts })]);
  expect(files.map(({ path }) => path)).toEqual([dropInPath, "/etc/containerd/hosts.toml"]);
});

test.for([{ [dropInPath]: dropIn }, { "proxy.conf": dropIn }])("the log is no unused file %#", async (files) => {
  const folder = folderOf({ ...files, "pull.log": "cannot reach the registry\n" });
  expect((await readCustomer([folder])).unusable).toHaveLength(1);
  expect((await readCustomer([folder], {}, { logPath: join(folder, "pull.log") })).unusable).toEqual([]);
});

test("every unused file that is about pulls is listed, however many there are", async () => {
  const many = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`opt/site/mirror${at}`, hosts]));
  const { ignored } = await readCustomer([node(many)]);
  expect(ignored.map((note) => /opt\/site\/\w+/.exec(note)[0])).toEqual(Object.keys(many).sort());
});
