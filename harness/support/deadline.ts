import { setTimeout as pause } from "node:timers/promises";
import { RigError } from "./errors.js";

function expired(signal: string, seconds: number): RigError {
  return new RigError(
    `Timed out after ${seconds} s while waiting for ${signal}. If the machine is overloaded, lower --concurrency.`,
  );
}

/** Waits for a named signal. The deadline is the harness's own, so missing it is a rig error. */
export async function within<T>(seconds: number, signal: string, arrival: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(expired(signal, seconds)), seconds * 1000);
  });
  try {
    return await Promise.race([arrival, deadline]);
  } finally {
    clearTimeout(timer);
  }
}

/** Repeats `probe` until it gives a truthy value. If the time runs out first, the result is undefined. */
export async function pollUntil<T>(
  seconds: number,
  probe: (secondsLeft: number) => Promise<T | false | undefined>,
): Promise<T | undefined> {
  const end = performance.now() + seconds * 1000;
  for (let interval = 10; performance.now() < end; interval = Math.min(interval * 1.5, 250)) {
    const value = await probe((end - performance.now()) / 1000);
    if (value) return value;
    await pause(interval);
  }
  return undefined;
}

/** Like `within`, for a signal that can only be polled. `probe` returns a falsy value until it has come. */
export async function pollFor<T>(
  seconds: number,
  signal: string,
  probe: () => Promise<T | false | undefined>,
): Promise<T> {
  const value = await pollUntil(seconds, probe);
  if (value === undefined) throw expired(signal, seconds);
  return value;
}
