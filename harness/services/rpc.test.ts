import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { connectRpc } from "./rpc.js";

test("an error of a service reaches the caller with its words", async () => {
  const [there, back] = [new PassThrough(), new PassThrough()];
  connectRpc({ publish: () => Promise.reject(new Error("The store is full.")) }, there, back);
  await expect(connectRpc({}, back, there).publish()).rejects.toStrictEqual(new Error("The store is full."));
});
