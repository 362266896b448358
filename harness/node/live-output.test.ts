import { once } from "node:events";
import { PassThrough } from "node:stream";
import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Redactor } from "../formats/secrets/redactor.js";
import { showLive } from "./live-output.js";

async function shownOf(text, { end = true } = {}) {
  const [output, redactor, lines] = [new PassThrough(), new Redactor(), []];
  redactor.add("Zr4plover-PLANTED");
  showLive(output, redactor, (line) => lines.push(line));
  for (const byte of Buffer.from(text)) output.write(Buffer.of(byte));
  await (end ? once(output.end(), "end") : turn());
  return lines;
}

test("whole lines are shown before the command ends, and the rest at its end", async () => {
  const text = "é one\r\n\nsame\nsame\n10%\r20%\rlast";
  expect(await shownOf(text, { end: false })).toEqual(["é one", "", "same", "same", "10%", "20%"]);
  expect((await shownOf(text)).at(-1)).toBe("last");
});

test("a secret is masked though it comes in pieces, or spans lines", async () => {
  const encoded = btoa(`${"#".repeat(50)}Zr4plover-PLANTED${"#".repeat(20)}`);
  const key = "-----BEGIN PRIVATE KEY-----\nPLANTED one\nPLANTED two\n-----END PRIVATE KEY-----";
  const lines = await shownOf(`it is Zr4plover-PLANTED\n${key}\n${encoded.slice(0, 76)}\n${encoded.slice(76)}\ndone\n`);
  expect([lines[0], lines.at(-1)]).toEqual(["it is ***", "done"]);
  expect(lines.join("")).not.toContain("PLANTED");
  expect(lines.join("")).not.toContain(encoded.slice(68, 76));
});
