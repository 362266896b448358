import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { parseColumns } from "../harness/lab/columns.js";
import { Rig } from "../harness/lab/rig.js";
import { openUpstreamSite } from "../harness/lab/sites.js";
import { execIn, serve, sharedRig } from "./testing/lab.js";

const { withLab } = sharedRig();

/** Runs curl on the node, through the proxy. */
function curlOn(lab, node) {
  const env = { http_proxy: lab.proxy.url, https_proxy: lab.proxy.url };
  return (words) => node.run(`curl -sS ${words}`, { env });
}

const answersOf = ({ traffic }) =>
  traffic
    .filter(({ seenBy }) => seenBy === "registry")
    .map(({ host, request, answer }) => `${host} ${request} ${answer}`);

test("a site's fallback answers for any path that has no file", () =>
  withLab(async (lab) => {
    const files = { "home page.html": "home", "a.txt": "a" };
    const [node, { url }] = await Promise.all([
      lab.node(),
      lab.site("acme.test", { files, fallback: "home page.html" }),
    ]);
    expect((await curlOn(lab, node)(`-f ${url}/a.txt ${url}/b/c`)).stdout).toBe("ahome");
  }));

test("a site serves files beside a registry, with redirects, ranges, rules and faults", () =>
  withLab(async (lab) => {
    const folder = mkdtempSync(join(tmpdir(), "pullrig-site-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const big = randomBytes(700_000);
    mkdirSync(join(folder, "v1"));
    writeFileSync(join(folder, "v1/app é.tgz"), big);
    symlinkSync("v1", join(folder, "stable"));
    const [node, cdn, site, image] = await Promise.all([
      lab.node({ egress: "reject" }),
      lab.site("cdn.test", { files: pathToFileURL(folder) }),
      lab.site("acme.test", {
        files: { "/index.html": "home", "v2/digits": "0123456789", ".empty": "" },
        redirects: { "/latest": "/next", "/next": "https://cdn.test/stable/app é.tgz" },
      }),
      lab.publish("acme.test/app:1"),
    ]);
    const curl = curlOn(lab, node);
    const bigUrl = `${cdn.url}/v1/app%20%C3%A9.tgz`;

    const download = await curl(`-L ${site.url}/latest | sha256sum`);
    expect(download).toSucceed({ via: "proxy" });
    expect(download.stdout).toContain(createHash("sha256").update(big).digest("hex"));
    expect(answersOf(download)).toEqual([
      "acme.test GET /latest 302",
      "acme.test GET /next 302",
      "cdn.test GET /stable/app%20%C3%A9.tgz 200",
    ]);
    expect(download.traffic.findLast(({ seenBy }) => seenBy === "registry").bytes).toBe(big.length);
    expect((await curl(`-f http://acme.test/ ${site.url}/.empty`)).stdout).toBe("home");
    expect((await curl(`-r 2-4 -w ' %{http_code}' ${site.url}/v2/digits`)).stdout).toBe("234 206");
    expect(answersOf(await curl(`${site.url}/absent`))).toEqual(["acme.test GET /absent 404"]);

    // Every answer that Distribution gives a real pull carries the mark that is set in http-proxy's hook.
    const pull = await node.run(`ctr images pull --http-dump ${image} 2>&1`, { env: { HTTPS_PROXY: lab.proxy.url } });
    expect(pull).toSucceed({ via: "proxy" });
    expect(answersOf(pull).length).toBeGreaterThan(3);
    expect(pull.stdout.match(/Via: 1\.1 http-proxy/g)).toHaveLength(answersOf(pull).length);

    expect((await node.run(`curl -sS ${site.url}`)).exitStatus).toBe(7);
    await lab.site("acme.test", { files: { "index.html": "inside" }, internal: true });
    expect(await node.run(`curl -sS ${site.url}`)).toMatchObject({ route: "direct", stdout: "inside" });

    lab.proxy.deny("acme.test");
    expect((await curl(site.url)).stderr).toContain("403");
    const fault = lab.proxy.fault({ type: "cut", afterBytes: 300_000 });
    expect((await curl(`-o /tmp/app ${bigUrl}`)).ok).toBe(false);
    fault.remove();
    const resumed = await curl(`-C - -o /tmp/app ${bigUrl} && sha256sum </tmp/app`);
    expect(answersOf(resumed)).toEqual(["cdn.test GET /v1/app%20%C3%A9.tgz 206"]);
    expect(resumed.stdout).toBe(download.stdout);

    await lab.site("cdn.test", { files: { a: "plain" }, tls: "none" });
    expect((await curl("http://cdn.test/a")).stdout).toBe("plain");
    expect((await curl(bigUrl)).stderr).toContain("502");
  }));

test("apt installs a package and its dependency from a site", () =>
  withLab(async (lab) => {
    const node = await lab.node({ egress: "reject" });
    const build = async (name, more) => {
      const fields = `Version: 1:1.0+a\nArchitecture: all\nMaintainer: none\nDescription: test\n more\n${more}`;
      await node.write(`/tmp/${name}/DEBIAN/control`, `Package: ${name}\n${fields}`);
      await node.write(`/tmp/${name}/opt/${name}`, name);
      const { stdout } = await node.run(`dpkg-deb -b /tmp/${name} >&2 && base64 /tmp/${name}.deb`);
      return Buffer.from(stdout, "base64");
    };
    const files = {
      "acme_1%3a1.0+a_all.deb": await build("acme", "Depends: libacme\n"),
      "pool/libacme.deb": await build("libacme", ""),
    };
    const { url } = await lab.site("apt.acme.test", { files, apt: true });
    await node.run("rm -f /etc/apt/sources.list.d/*");
    await node.write("/etc/apt/sources.list", `deb [trusted=yes] ${url} ./\n`);
    const env = { https_proxy: lab.proxy.url };
    const install = await node.run("apt-get update && apt-get install -y acme", { env });
    expect(install).toSucceed({ via: "proxy" });
    expect(install.stderr).not.toMatch(/^W:/m);
    expect(await node.read("/opt/libacme")).toBe("libacme");
  }));

test("an upstream gets requests as they were sent, and its failures reach the client", () =>
  withLab(async (lab, state) => {
    const [node, server] = await Promise.all([lab.node({ egress: "reject" }), lab.node({ name: "server" })]);
    const curl = curlOn(lab, node);
    const siteOn = async (port) =>
      (await openUpstreamSite(state, `p${port}.test`, { address: server.address, port })).url;
    const siteRunning = async (port, script) => {
      await server.write(`/srv/${port}`, `#!/bin/bash\n${script}\n`, { mode: 0o755 });
      await server.run(`socat TCP-LISTEN:${port},fork,reuseaddr EXEC:/srv/${port} >/dev/null 2>&1 &`);
      await server.waitFor(`a listener on port ${port}`, `ss -Hltn sport = ${port} | grep -q .`);
      return siteOn(port);
    };

    const echo = await siteRunning(
      81,
      String.raw`sent=$(sed -u '/END/q'); printf 'HTTP/1.0 201 Made\r\n\r\n%s' "$sent"`,
    );
    const headers = "-H 'Proxy-Authorization: Basic eA==' -H 'X-Two: 1' -H 'X-Two: 2' -H 'Expect: 100-continue'";
    for (const [method, more] of [
      ["POST", ""],
      ["DELETE", "-H 'Transfer-Encoding: chunked'"],
    ]) {
      const { stdout } = await curl(
        `-X ${method} ${headers} ${more} --path-as-is -d $'END\\n' '${echo}//a//../b?c=//d'`,
      );
      expect(stdout.split("\r\n")).toEqual(
        expect.arrayContaining([
          `${method} //a//../b?c=//d HTTP/1.1`,
          "Host: p81.test",
          "X-Two: 1",
          "X-Two: 2",
          "X-Forwarded-Proto: https",
          "END",
        ]),
      );
      expect(stdout).not.toMatch(/proxy-authorization/i);
    }

    const readRequest = String.raw`sed -u '/^\r$/q' >/dev/null`;
    for (const [port, framing] of [
      [82, String.raw`Content-Length: 9\r\n\r\n`],
      [83, String.raw`Transfer-Encoding: chunked\r\n\r\n9\r\n`],
    ]) {
      const url = await siteRunning(port, String.raw`${readRequest}; printf 'HTTP/1.1 200 OK\r\n${framing}half'`);
      expect(await curl(url)).toMatchObject({ exitStatus: 18, stdout: "half" });
    }
    const hungUp = await curl(await siteRunning(84, readRequest));
    expect([hungUp.exitStatus, answersOf(hungUp)]).toEqual([52, ["p84.test GET / no answer"]]);

    await serve(server, 85, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n");
    expect(await curl(`-m 3 -w '%{http_code}' ${await siteOn(85)}`)).toMatchObject({ exitStatus: 28, stdout: "200" });
    await server.waitFor("the front end to hang up too", "! ss -Htn state established sport = 85 | grep -q .");

    await serve(server, 86, "HTTP/1.1 099 Odd\r\nContent-Length: 0\r\n\r\n");
    expect((await curl(await siteOn(86))).exitStatus).toBe(52);
    await serve(server, 88, "HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: other\r\n\r\n");
    expect((await curl(await siteOn(88))).exitStatus).toBe(52);
    expect(answersOf(await curl(await siteOn(87)))).toEqual(["p87.test GET / 502"]);

    expect((await node.run("curl -sS http://server:82")).exitStatus).toBe(7);
    expect((await curl("-f http://server:82")).stderr).toContain("502");
  }));

test("a site that cannot be made is refused, and the lab goes on", () =>
  withLab(async (lab) => {
    const refusals = [
      [{ files: "no/such/folder" }, "Could not read the site's folder"],
      [{ files: ["a"] }, "is a folder, or contents by path"],
      [{ files: { "../a": "" } }, 'cannot have a file at "/../a"'],
      [{ files: { "a/b": "", "/a": "" } }, 'both "/a" and "/a/b"'],
      [{ files: { a: 1 } }, "Could not read the content for /a"],
      [{ files: { a: "" }, apt: true }, "no .deb file"],
      [{ files: { "a.deb": "<html>" }, apt: true }, "a.deb cannot be read as a Debian package"],
      [{ redirects: { "/a": "cdn.test/a" } }, 'cannot redirect "/a"'],
    ];
    for (const [options, message] of refusals) {
      await expect(lab.site("a.test", options)).rejects.toMatchObject({
        name: "UsageError",
        message: expect.stringContaining(message),
      });
    }
    expect(await lab.site("a.test:8080", { tls: "none" })).toEqual({ url: "http://a.test:8080" });
  }));

test("a Distribution that does not answer is a rig error, with no warning of http-proxy's in it", async () => {
  // The file's rig has open connections to Distribution, which need no socket file.
  const own = new Rig();
  onTestFinished(() => own.close());
  const { engine, runId } = (await own.start()).placement;
  const error = await own
    .withLab(parseColumns("1.7")[0], async (lab) => {
      const [node, image] = await Promise.all([
        lab.node({ egress: "open" }),
        lab.publish("quay.io/acme/app:1", { byDigest: true }),
      ]);
      await execIn(engine.docker, `pullrig-${runId}-registry`, "rm /run/distribution.sock");
      await node.pull(image);
    })
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "RigError", message: expect.stringContaining("The registry did not answer") });
  expect(error.message).not.toMatch(/deprecat/i);
});
