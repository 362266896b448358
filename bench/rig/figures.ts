import { markdownTable, median } from "../table.js";

export function row(measure: string, value: number, against: string, reference: number, target: string): string[] {
  const figure = (number: number): string => number.toFixed(number < 10 ? 2 : 0);
  return [measure, figure(value), against, figure(reference), (value / reference).toFixed(2), target];
}

export function tableOf(rows: string[][]): string {
  return markdownTable(["Measure", "pullrig", "Against", "That", "Ratio", "Target"], rows);
}

/** Medians, with the contenders taking turns so that they meet the same machine. */
export async function inTurns(rounds: number, contenders: (() => Promise<number>)[]): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, measure] of contenders.entries()) times[index]?.push(await measure());
  return times.map(median);
}
