import { withRegistryState, type Network, type RegistryState } from "../../setup.js";

/** The network so far, which each part of the probe adds to. */
export interface NetworkDraft {
  network: Network;
  /** Each of these completes the sentence "The network has". */
  features: string[];
  notes: string[];
  doubts: string[];
}

/** The probe saw something that the lab cannot build. The message says what. */
export class CannotBuild extends Error {}

export function setState({ network }: NetworkDraft, name: string, state: RegistryState): void {
  network.registries = withRegistryState(network, name, state).registries;
}
