import { expect, test } from "vitest";
import { networkArguments } from "./build-network.js";

const on = (OperatingSystem, env, mirror?) =>
  networkArguments({ info: async () => ({ OperatingSystem }) }, { mirror, checksDates: true }, env);

test.each([
  ["http://127.0.0.1:3128", "http://host.docker.internal:3128"],
  ["localhost:3128", "http://host.docker.internal:3128"],
  ["http://me:p%40ss@[::1]:3128/", "http://me:p%40ss@host.docker.internal:3128/"],
  ["socks5h://127.0.1.1", "socks5h://host.docker.internal"],
  ["http://localhost:secret@gate.example", "http://localhost:secret@gate.example"],
  ["http://localhost.example:3128", "http://localhost.example:3128"],
])("under Docker Desktop, a build has the proxy %s as %s", async (given, seen) => {
  const env = { http_proxy: given, HTTPS_PROXY: given };
  expect(await on("Docker Desktop", env)).toMatchObject({ http_proxy: seen, https_proxy: seen });
});

test("a mirror on loopback is renamed too, and is asked directly", async () => {
  expect(await on("Docker Desktop", { no_proxy: "localhost" }, "http://localhost:8080/debian")).toEqual({
    no_proxy: "localhost,host.docker.internal",
    FTP_PROXY: "true http://host.docker.internal:8080/debian",
  });
});

test("on another engine, loopback stays", async () => {
  const http_proxy = "http://127.0.0.1:3128";
  expect(await on("Ubuntu 24.04", { http_proxy }, http_proxy)).toEqual({ http_proxy, FTP_PROXY: `true ${http_proxy}` });
});
