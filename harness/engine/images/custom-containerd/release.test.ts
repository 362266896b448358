import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { scratchFolder } from "../../testing/scratch.js";
import { release, serve } from "../testing/releases.js";
import { fetchRelease } from "./release.js";

const files = release("1.7.24", "arm64", "the tarball");
const [tarballPath, checksumPath] = Object.keys(files);

beforeEach(() => {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"])
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, "");
});
afterEach(() => vi.unstubAllEnvs());

async function source(served) {
  const server = await serve(served);
  const cache = scratchFolder();
  vi.stubEnv("PULLRIG_CACHE", cache);
  vi.stubEnv("PULLRIG_RELEASES_URL", `${server.url.replace("//", "//me:hunter2@")}/`);
  const cached = () => readdirSync(cache, { recursive: true }).filter((name) => name.includes("containerd-"));
  return { ...server, cached };
}

test("a release is downloaded once, and again if its cached copy is damaged", async () => {
  const { requests } = await source(files);
  const path = await fetchRelease("1.7.24", "arm64");
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:hunter2")}`);
  requests.length = 0;
  expect(await fetchRelease("1.7.24", "arm64")).toBe(path);
  expect(requests).toEqual([]);

  writeFileSync(path, "damaged");
  expect(readFileSync(await fetchRelease("1.7.24", "arm64"), "utf8")).toBe("the tarball");
});

const cutShort = (response) => response.writeHead(200, { "content-length": 99 }).write("the", () => response.destroy());

test.each([
  ["another checksum", { [tarballPath]: "other" }, "UsageError", /checksum \w{64}, but \w{64} is published/],
  ["no checksum", { [checksumPath]: "<html>Log in</html>" }, "UsageError", /holds no SHA-256/],
  ["no such release", { [checksumPath]: undefined }, "UsageError", /There is no http.*sha256sum/],
  ["a cut connection", { [tarballPath]: cutShort }, "RigError", /Could not download/],
])("%s is an error, and nothing is kept", async (_, change, name, message) => {
  const { cached } = await source({ ...files, ...change });
  const error = await fetchRelease("1.7.24", "arm64").catch((thrown) => thrown);
  expect(error).toMatchObject({ name, message: expect.stringMatching(message) });
  expect(error.message).not.toContain("hunter2");
  expect(cached()).toEqual([]);
});

test("the host's proxy is used, unless no_proxy names the source", async () => {
  const [origin, proxy] = [await source(files), await serve(files)];
  vi.stubEnv("HTTP_PROXY", proxy.url);
  await fetchRelease("1.7.24", "arm64");
  expect([origin.requests.length, proxy.requests[0].url]).toEqual([0, origin.url + checksumPath]);

  vi.stubEnv("PULLRIG_CACHE", scratchFolder());
  vi.stubEnv("NO_PROXY", "127.0.0.1");
  await fetchRelease("1.7.24", "arm64");
  expect([origin.requests.length, proxy.requests.length]).toEqual([4, 4]);
});
