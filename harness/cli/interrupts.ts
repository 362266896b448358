import { constants } from "node:os";

const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface Interrupts {
  /** The exit status that a shell expects after the signal, once one has come. */
  status?: number;
  release(): void;
}

/** The first signal starts an orderly stop. A later one exits at once, and the containers then stop by themselves. */
export function catchInterrupts(stop: () => void): Interrupts {
  let firstAt = 0;
  const onSignal = (signal: NodeJS.Signals): void => {
    // npm passes on the Ctrl-C that the terminal has already sent us.
    if (interrupts.status && performance.now() - firstAt > 1000) process.exit(interrupts.status);
    if (interrupts.status) return;
    firstAt = performance.now();
    interrupts.status = 128 + constants.signals[signal];
    stop();
  };
  const interrupts: Interrupts = { release: () => signals.forEach((signal) => process.off(signal, onSignal)) };
  for (const signal of signals) process.on(signal, onSignal);
  return interrupts;
}
