import { expect, describe, beforeAll, afterAll, test } from "vitest";
import { acquireEngine } from "../../harness/engine/connect.js";
import { builtInVersions, defaultVersion } from "../../harness/support/versions.js";
import { altered, buildTrial, planFor, serveReleaseOf, standInForDebian } from "../testing/debian.js";

const realMirror = process.env.PULLRIG_MIRROR || "http://deb.debian.org/debian";
const turnedToArchive = expect.stringContaining("turning to http://archive.debian.org/debian");
let engine;

beforeAll(async () => void (engine = await acquireEngine()));
afterAll(() => engine.release());

/** Debian's real, signed packages, served only under this host's /debian. Every other source is dead. */
function serveMainOnlyAt(host) {
  return standInForDebian(async ({ hostname, pathname }) => {
    if (hostname !== host || !pathname.startsWith("/debian/")) return undefined;
    const response = await fetch(realMirror + pathname.slice("/debian".length));
    return response.ok ? Buffer.from(await response.arrayBuffer()) : undefined;
  });
}

const patchOf = (label) => expect.stringMatching(`^${label}\\.`);

async function buildWithDeadSecuritySource({ label, suite }, host) {
  const plan = planFor(engine, { kind: "node", label });
  const source = `deb http://deb.debian.org/debian-security ${suite}-security main`;
  const parent = await altered(engine, plan.parent, `echo ${source} >>/etc/apt/sources.list`);
  const { asked } = await serveMainOnlyAt(host);
  const node = await buildTrial(engine, { ...plan, parent });
  expect(node.containerd).toEqual(patchOf(label));
  expect(asked.join()).not.toContain("security");
  return node.warnings;
}

// Every suite is built with that source below, and from the mirror by any cold run.
test("a dead security source alone does not turn a build to the archive", async () => {
  expect(await buildWithDeadSecuritySource(defaultVersion, "deb.debian.org")).not.toContainEqual(turnedToArchive);
});

describe.each(builtInVersions)("node $label", (row) => {
  const { label } = row;

  test("builds on a base with a dead security source when the suite has left the mirror", async () => {
    expect(await buildWithDeadSecuritySource(row, "archive.debian.org")).toContainEqual(turnedToArchive);
  });

  test("gets a bootstrapped base when the suite has left the mirror", async () => {
    await serveMainOnlyAt("archive.debian.org");
    const { parent } = planFor(engine, { kind: "node", label });
    expect((await buildTrial(engine, parent)).warnings).toContainEqual(turnedToArchive);
  });

  test("builds when the suite has moved to another minor version", async () => {
    const containerd = await serveReleaseOf(engine, label);
    // One of the two newest suites stands in for the moved one, as their C library runs every row's binaries.
    const other = builtInVersions.findLast((version) => version !== row);
    const node = await buildTrial(engine, { ...planFor(engine, { kind: "node", label: other.label }), containerd });
    expect(node).toMatchObject({
      containerd: patchOf(label),
      warnings: expect.arrayContaining([expect.stringContaining("taking upstream's")]),
    });
  });
});
