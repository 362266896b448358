import { expect, test } from "vitest";
import { changedLines } from "./changed-lines.js";

const header = "diff --git a/etc/a b/etc/a\n--- a/etc/a\n+++ b/etc/a\n";

test.for([
  [
    `${header}@@ -4,5 +4,6 @@\n a\n--- b\n+c\n d\n+e\n f\n`,
    "In /etc/a, at line 5:\n  --- b\n  +c\nIn /etc/a, after line 6:\n  +e",
  ],
  [`${header}@@ -0,0 +1 @@\n+[Service]\r\n`, "In /etc/a, at the top:\n  +[Service]"],
  [`${header}@@ -7,0 +8 @@\n+a\n\\ No newline at end of file\n`, "In /etc/a, after line 7:\n  +a"],
  ['diff --git a/a "b/\\303\\251"\n--- /dev/null\n+++ "b/\\303\\251"\n@@ -0,0 +1 @@\n+a\n', "Create /é:\n  +a"],
  ["diff --git a/a b/a\n--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "- Delete /a."],
  ["diff --git a/a b/b\nrename from a\nrename to b\n", "- Rename /a to /b."],
  ["", ""],
])("%j is told by its changed lines", ([diff, told]) => {
  expect(changedLines(diff)).toBe(told);
});

test("a long line is told by a part that it has only once", () => {
  const hosts = Array.from({ length: 80 }, (_, index) => `h${index}.test`).join();
  const same = "a.very.long.name.that.stands.twice.test,".repeat(2);
  const [old, fresh] = ["", "new.test,"].map((added) => `NO_PROXY=${same}${same}${hosts},${same}${added}${same}z`);
  const [lead, from, to] = changedLines(`${header}@@ -4 +4 @@\n-${old}\n+${fresh}\n`).split(/\n +/);
  expect(lead).toBe("In /etc/a, in line 4, replace the first of these texts with the second:");
  expect(old.replace(from, to)).toBe(fresh);
  expect(to.length).toBeLessThan(300);
});
