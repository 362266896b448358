// Every spelling of every runtime, by every slip that can be made in it, read as `explain` reads a node.
import { describe, expect, test } from "vitest";
import { localDropInFolder } from "../../formats/systemd/load-order.js";
import { parseReference } from "../../formats/image-reference.js";
import { prepareCase } from "../case.js";
import { findingsOf } from "../find/index.js";
import { folderOf } from "../read/testing/inputs.js";
import { isInRange } from "../runtimes/versions.js";
import { draftOf, filesOf, namesHost, proxy, slipsOf } from "./testing/drafts.js";
import { nodes } from "./testing/nodes.js";

const parts = ["file", "folder", "extension", "table", "key", "host", "port", "scheme", "quoting"];
const inside = "registry.corp.test:5000";
const versions = { containerd: ["1.7.24", "2.1.4", "1.4.13"], docker: ["28.5.2"], podman: ["5.4.2"] };

/** One way to meet one want on one node. It is undefined if the node does not read the spelling. */
function rowOf(node, spelling, want) {
  const { service, labRuntime } = node.model;
  const version = versions[labRuntime].find((one) => isInRange(one, spelling.versions ?? "*"));
  // Docker has mirrors for Docker Hub alone, and a proxy is for a host outside.
  const isForAny = /^(mirror|proxy)$/.test(want) && !namesHost({ ...spelling, file: "" }) && service.name === "docker";
  const registry = isForAny ? "docker.io" : inside;
  const image = `${registry}/acme/app:1`;
  const log = node.errorOf(image, want);
  const flags = {
    runtime: service.name,
    image,
    log: "log",
    ...(labRuntime === "containerd" && { containerd: version }),
  };
  const dropIn = `${localDropInFolder(service.unit)}/site.conf`;
  const usual = {
    ...node.files,
    ...(want === "bypass" && { [dropIn]: `[Service]\nEnvironment=HTTPS_PROXY=${proxy}\n` }),
  };
  const runtime = { ...service, containerdStore: node.name.includes("containerd store") };
  const puller = {
    setup: { runtime, files: node.seenFiles, client: "cri", clientArgs: [], image },
    image: parseReference(image),
    versionIs: (range) => isInRange(version, range),
  };
  const patterns = typeof spelling.files === "function" ? spelling.files(puller) : spelling.files;
  if (patterns?.length === 0) return [];

  async function findingsFor(draft, forRegistry = registry, rename = (path) => path) {
    const own = Object.entries(filesOf(draft, patterns?.[0] ?? dropIn, want, forRegistry));
    const files = own.map(([path, text]) => [rename(path), text]);
    const known = await prepareCase([folderOf({ ...usual, ...Object.fromEntries(files) })], flags, log);
    const [[file, text]] = files;
    return { findings: findingsOf(known), file, text };
  }

  const draft = draftOf(spelling, patterns?.[0]);
  const isCovered = ({ part }) => part === "port" && spelling.covers?.(registry.split(":")[0], registry, puller);
  const slips = slipsOf(draft, patterns?.[0], registry).filter((slip) => !isCovered(slip));
  const name = `${want} by ${[patterns?.[0], draft.path.join(".")].filter(Boolean).join(" ")}`;
  return [{ name, spelling, draft, slips, findingsFor }];
}

function codeFor({ codes, codeOfFolder, role }, { part, at, path, value }) {
  // k3s and RKE2 have a check of their own for an endpoint's scheme.
  if (role === "registries-yaml" && part === "scheme" && at === value) return "endpoint-scheme";
  const isOfFolder = !at && (part !== "extension" || path.length > 0);
  return (isOfFolder && codeOfFolder) || (codes?.[part] ?? `slip-${part}`);
}

/** A name may also be the start of a longer one, or a table's as well as a key's. */
const lineWith = (text, at) =>
  text.split("\n").findLastIndex((line) =>
    `${line} `
      .split(at)
      .slice(1)
      .some((rest) => !/^(:\d|\w)/.test(rest)),
  ) + 1;

const matrix = nodes.map((node) => ({
  name: node.name,
  rows: node.model.spellings.flatMap((spelling) => spelling.wants.flatMap((want) => rowOf(node, spelling, want))),
}));

describe.for(matrix)("$name", ({ rows }) => {
  test("has a case of every slip", () => {
    expect(new Set(rows.flatMap(({ slips }) => slips.map(({ part }) => part)))).toEqual(new Set(parts));
  });

  describe.for(rows.map((row) => [row.name, row]))("%s", ([, { spelling, draft, slips, findingsFor }]) => {
    async function expectUnblamed(...twin) {
      const { findings, file, text } = await findingsFor(...twin);
      const codes = [spelling.codeOfFolder, ...Object.values(spelling.codes ?? {})];
      const blamed = findings.filter(
        (one) => one.file === file && (codes.includes(one.code) || /^slip-/.test(one.code)),
      );
      expect(
        blamed.map(({ explanation }) => explanation),
        `${file}\n${text}`,
      ).toEqual([]);
    }

    test("is not blamed when it is right, or for another registry", async () => {
      await expectUnblamed(draft);
      if (!namesHost(draft)) return;
      await expectUnblamed(draft, "harbor.corp.test:5000");
      await expectUnblamed(draft, "registry2.corp.test:5000");
    });

    test.for(slips.map((slip) => [slip.part, slip.how, slip]))("%s: %s", async ([part, , slip]) => {
      const { findings, file, text } = await findingsFor(slip);
      const line = slip.at ? lineWith(text, slip.at) : null;
      const [first] = findings;
      expect(`${first?.code} at ${first?.file}:${first?.line}`, `${first?.explanation}\n${slip.at ? text : ""}`).toBe(
        `${codeFor(spelling, slip)} at ${file}:${line}`,
      );

      // A documented code may stand for several parts, so the words must tell which it is.
      expect(first.explanation).toContain(slip.says);

      if (slip.file) await expectUnblamed(slip, undefined, (path) => `${path}.bak`);
      if (namesHost(slip) && !/^(host|port|scheme)$/.test(part) && !slip.how.includes("‘"))
        await expectUnblamed(slip, "harbor.corp.test:5000");
    });
  });
});
