// One thing to do to cure a node. It is data, so that a program can carry it out as a person would.
import type { Setup } from "../setup.js";

/** What only the customer knows. `basic-login` is the base64 of `USER:PASSWORD`. */
export type Asked = "user" | "password" | "basic-login";

/** The name under which a step expects the real CA's certificate, in the folder that holds fix.diff. */
export const caFileName = "ca.crt";

type StepAction =
  /** A change to the world, or to the machine, which is its owner's to make. */
  | { do: "ask"; owner: "firewall" | "proxy" | "dns" | "registry" | "machine"; host: string }
  /** cntlm must log in to `proxy` and listen at `listen`, both `HOST:PORT`. */
  | { do: "install-cntlm"; proxy: string; listen: string }
  /** It changes lines that a diff cannot hold. Its commands read one line of standard input for each of `asks`. */
  | { do: "edit"; path: string; asks: Asked[] }
  | { do: "apply-diff" }
  | { do: "copy" | "move" | "delete" | "convert" | "save-ca"; path: string }
  | { do: "update-trust-store" | "restart" | "log-in-again" }
  /**
   * The whole of the pull as it must now be made. In `variables`, `$NAME` at the start of a value is that variable as the
   * shell has it, and `***` is the real password. `login` names the registry whose real login the client must be given.
   */
  | {
      do: "pull";
      client: Setup["client"];
      image: string;
      args: string[];
      variables: Record<string, string>;
      shell: Setup["clientShell"];
      login?: string;
    };

export type FixStep = StepAction & {
  words: string;
  /** Each is one simple shell command, for root, in the folder that holds fix.diff. With none, the step is done by hand. */
  commands: string[];
};
