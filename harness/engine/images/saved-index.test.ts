import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../testing/scratch.js";
import { readIndex } from "./saved-index.js";
import { tarball } from "./testing/releases.js";

const images = [{ tag: "pullrig/node-1.7:3f9c2a71b0de", aliases: ["pullrig/node-1.7:0b1d55e0c4aa"] }];
const withIndex = (fields) =>
  tarball({ "pullrig-images.json": JSON.stringify({ formatVersion: 1, architecture: "arm64", images, ...fields }) });

async function read(contents) {
  const path = join(scratchFolder(), "images");
  writeFileSync(path, await contents);
  return readIndex(path);
}

test("format 1 opens, also with fields that a later release added", async () => {
  expect(await read(withIndex({ later: true }))).toEqual({ architecture: "arm64", images });
});

test.each([
  [withIndex({ formatVersion: 2 }), /Upgrade pullrig/],
  [withIndex({ images: [{ ...images[0], aliases: ["debian:latest"] }] }), /not a file of pullrig's images/],
  [tarball({ "manifest.json": "[]" }), /not a file of pullrig's images/],
  ["text", /not a file of pullrig's images/],
  ["", /not a file of pullrig's images/],
])("wrong file %# is refused", async (contents, message) => {
  await expect(read(contents)).rejects.toThrow(message);
});
