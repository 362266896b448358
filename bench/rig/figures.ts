import { markdownTable, median } from "../table.js";

export function figure(value: number): string {
  return value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);
}

export function row(measure: string, value: number, against: string, reference: number): string[] {
  return [measure, figure(value), against, figure(reference), (value / reference).toFixed(2)];
}

export function tableOf(rows: string[][]): string {
  return markdownTable(["Measure", "pullrig", "Against", "That", "Ratio"], rows);
}

/** Medians, with the contenders taking turns so that a change in the machine's speed affects them alike. */
export async function inTurns(rounds: number, contenders: (() => Promise<number>)[]): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, measure] of contenders.entries()) times[index]?.push(await measure());
  return times.map(median);
}
