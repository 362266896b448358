import { expect, test } from "vitest";
import { BuildLog } from "./build-log.js";

function failureAfter(...chunks: string[]) {
  const log = new BuildLog("node 1.7", () => {});
  log.close();
  for (const chunk of chunks) log.write(chunk);
  return log.failure("status 100").message;
}

test("a failure shows the last lines, without colours", () => {
  const message = failureAfter(...Array.from({ length: 500 }, (_, line) => `\x1b[91mline ${line}\n\x1b[0m`));
  expect(message).toContain("  line 498\n  line 499\n  status 100\n");
  expect(message).not.toContain("line 400");
});

test("a password is masked, even with an @ in it and split across chunks", () => {
  expect(failureAfter("bad proxy http://me:hun", "t@er2@proxy:3128/\n")).toContain("bad proxy http://***@proxy:3128/");
});

test.each([
  ["the public key is not available: NO_PUBKEY 6ED0E7B82643E131", "newer debian-archive-keyring"],
  ["E: The repository 'http://m/debian bullseye Release' does not have a Release file.", "Set PULLRIG_MIRROR"],
  [
    "E: Failed to fetch http://m/InRelease  403\nE: The repository 'http://m InRelease' is not signed.",
    "Check http_proxy",
  ],
  ["Step 2/9 : FROM ${BASE}", "could not get the base image"],
])("%s has its remedy", (line, remedy) => {
  expect(failureAfter(`${line}\n`)).toContain(remedy);
});
