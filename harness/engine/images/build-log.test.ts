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

test("after a change of course, a failure tells of it, and shows only the later output", () => {
  const log = new BuildLog("node 1.4", () => {});
  log.close();
  log.write("  404  Not Found\n");
  log.changeCourse("the mirror lacks this suite");
  const { message } = log.failure("status 100");
  expect(message).toContain("Earlier, the mirror lacks this suite.\nThe build ended with:\n  status 100\n");
  expect(message).not.toContain("404");
});
