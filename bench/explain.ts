// Whether `explain` takes time in proportion to a log's size, however long its words are.
import { readCatalogue } from "../harness/diagnosis/log-causes/causes.js";
import { explainLog } from "../harness/diagnosis/log-causes/explain.js";
import { markdownTable, median } from "./table.js";

const logBytes = 100 * 16_000;
const [shortWord, longWord] = [2000, 16_000];
/** Linear work gives 1, and quadratic work 8. */
const highestRatio = 3;

const failure = (word: string): string =>
  `ctr: failed to pull image "quay.io/acme/app:1": ${word} dial tcp 203.0.113.7:443: i/o timeout`;
const unknown = (word: string): string => `ctr: failed to pull image "quay.io/acme/app:1": ${word}`;
const complaint = (word: string): string => `/etc/a.conf:2: Invalid environment assignment, ignoring: ${word}`;

/** Each repeats the start of some pattern, and never gives its end. */
const shapes: [line: (word: string) => string, piece: string][] = [
  ...["a", "a.", "a@", "a:", "/a", "\\", 'err="', "http://"].map((piece): [typeof failure, string] => [failure, piece]),
  [unknown, "resolve"],
  [unknown, "failed to pull"],
  [unknown, "Failed to execut"],
  [complaint, "containerd"],
  [complaint, "/a"],
  [(word) => word, "a@"],
];

export function benchExplain(): Promise<boolean> {
  const catalogue = readCatalogue();
  const rows = shapes.map(([line, piece]) => {
    const [short, long] = [shortWord, longWord].map((length) => {
      const log = `${line(piece.repeat(length / piece.length))}\n\n`.repeat(logBytes / length);
      const times = [0, 1, 2].map(() => {
        const start = performance.now();
        explainLog(log, catalogue);
        return performance.now() - start;
      });
      return median(times);
    }) as [number, number];
    return { piece, short, long, ratio: long / short };
  });
  console.log(
    markdownTable(
      ["A word made of", "2 KB words, ms", "16 KB words, ms", "Ratio"],
      rows.map(({ piece, short, long, ratio }) => [
        `\`${piece}\``,
        short.toFixed(0),
        long.toFixed(0),
        ratio.toFixed(1),
      ]),
    ),
  );
  return Promise.resolve(rows.every(({ ratio }) => ratio <= highestRatio));
}
