import { X509Certificate } from "node:crypto";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { newAuthority } from "../../proxy/certificates.js";
import { scratchFolder } from "../engine/testing/scratch.js";
import { labAuthority } from "./lab-authority.js";

let path;

beforeEach(() => {
  const cache = join(scratchFolder(), "new");
  vi.stubEnv("PULLRIG_CACHE", cache);
  path = join(cache, "lab-ca.json");
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

test("the next run gets the same CA, from a file that only its owner can read", async () => {
  const first = await labAuthority();
  expect(await labAuthority()).toEqual(first);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test.for([31, -2])("it is replaced when the clock has moved by %i days", async (days) => {
  const first = await labAuthority();
  vi.setSystemTime(Date.now() + days * 86_400_000);
  expect((await labAuthority()).cert).not.toBe(first.cert);
});

test("a damaged file, or one with another key, is replaced", async () => {
  const { cert } = await labAuthority();
  for (const content of ["", "null", JSON.stringify({ cert, key: (await newAuthority("Other")).key })]) {
    writeFileSync(path, content);
    const made = await labAuthority();
    expect(made.cert).not.toBe(cert);
    expect(await labAuthority()).toEqual(made);
  }
});

test("a cache that cannot be written does not stop a run", async () => {
  vi.stubEnv("PULLRIG_CACHE", "/dev/null/cache");
  expect(new X509Certificate((await labAuthority()).cert).subject).toBe("CN=pullrig lab CA");
});
