import { RigError } from "../../harness/support/errors.js";
import { markdownTable, median } from "../table.js";
import { type Contender, ours, rivals } from "./contenders.js";
import { launch } from "./proxy-process.js";
import { download, manyTunnels, setUps, slowReader, upload, type Workload } from "./workloads.js";

const ROUNDS = 5;
const MEMORY_LIMIT_MB = 200;

interface Row {
  title: string;
  /** For each contender, ours first, a figure from each round. */
  figures: number[][];
}

const speeds: [Workload, ...titles: string[]][] = [
  [download(1), "Download, 1 tunnel (GiB/s)", "Download, 1 tunnel (CPU s/GiB)"],
  [download(32), "Download, 32 tunnels (GiB/s)", "Download, 32 tunnels (CPU s/GiB)"],
  [upload, "Upload, 1 tunnel (GiB/s)", "Upload, 1 tunnel (CPU s/GiB)"],
  [setUps, "Tunnels set up (per second)"],
];

async function measureSpeed(contenders: Contender[]): Promise<Row[]> {
  const proxies = await Promise.all(contenders.map(launch));
  const rows: Row[] = [];
  for (const [workload, ...titles] of speeds) {
    console.error(`Measuring: ${titles[0]}`);
    const results = proxies.map((): number[][] => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (let turn = 0; turn < proxies.length; turn++) {
        // Each round starts with another contender.
        const index = (round + turn) % proxies.length;
        results[index]!.push(await workload(proxies[index]!));
      }
    }
    for (const [at, title] of titles.entries()) {
      rows.push({ title, figures: results.map((rounds) => rounds.map((figures) => figures[at]!)) });
    }
  }
  await Promise.all(proxies.map((proxy) => proxy.stop()));
  return rows;
}

/** A peak cannot fall, so each figure needs a new process. */
async function measureMemory(title: string, workload: Workload, contenders: Contender[]): Promise<Row> {
  console.error(`Measuring: ${title}`);
  const figures: number[][] = [];
  for (const contender of contenders) {
    const proxy = await launch(contender);
    figures.push(await workload(proxy));
    await proxy.stop();
  }
  return { title, figures };
}

function cells({ title, figures: [own = [], ...others] }: Row): string[] {
  const shown = (value: number): string => (value < 10 ? value.toFixed(2) : Math.round(value).toLocaleString("en"));
  // Ratios are taken within a round, where both met much the same noise.
  const ratios = others.map((other) => median(own.map((value, round) => value / other[round]!)));
  return [title, ...[...[own, ...others].map(median), ...ratios].map(shown)];
}

export async function benchProxy(): Promise<boolean> {
  if (process.platform !== "linux") throw new RigError("The proxy's benchmark reads /proc. Run it on Linux.");
  const contenders = [ours, ...rivals()];
  const speed = await measureSpeed(contenders);
  const memory = [
    await measureMemory("1,000 open tunnels (peak MB)", manyTunnels, contenders),
    await measureMemory("2 GiB to a slow reader (peak MB)", slowReader, [ours]),
  ];
  const head = ["Measure", ...contenders.map(({ name }) => name), "pullrig ÷ Squid", "pullrig ÷ tinyproxy"];
  console.log(markdownTable(head, [...speed, ...memory].map(cells)));

  const tooLarge = memory.filter(({ figures }) => !(median(figures[0]!) < MEMORY_LIMIT_MB));
  for (const { title } of tooLarge) console.error(`Over the limit of ${MEMORY_LIMIT_MB} MB: ${title}`);
  return tooLarge.length === 0;
}
