import { InvalidArgumentError, Option } from "commander";
import { maxShards, proxyPrograms, type Shard } from "../evidence/results.js";

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 999999.");
  return Number(text);
}

export function proxyEngineOption(): Option {
  const help = "the lab's proxy; squid skips scenarios that need more than rules and logins";
  return new Option("--proxy-engine <name>", help).choices(proxyPrograms).default("pullrig");
}

export function shard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= maxShards) return { index, count };
  throw new InvalidArgumentError(`Give i/n, such as 2/3, with i from 1 to n, and n at most ${maxShards}.`);
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
