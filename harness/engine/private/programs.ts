import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { RigError } from "../../support/errors.js";
import { privatePaths } from "./paths.js";

export const engineProgramNames = ["dockerd", "containerd", "runc"];

/** Packaged programs come before the user's own, because they are the ones that match the packaged dockerd. */
export function programFolders(): string[] {
  const packaged = ["/usr/sbin", "/usr/bin", "/sbin", "/bin"];
  const unpacked = packaged.map((folder) => join(privatePaths().programs, folder));
  return [...unpacked, ...packaged, ...(process.env.PATH ?? "").split(delimiter).filter(Boolean)];
}

export function hasProgram(name: string): boolean {
  return programFolders().some((folder) => existsSync(join(folder, name)));
}

/** Says what to install or permit, for a user who has no engine and cannot have the private one. */
export function requireRootOnLinux(): void {
  if (process.platform !== "linux") {
    throw new RigError(
      "No Docker engine answers. Install and start one that runs Linux containers, such as Docker Desktop or Colima, " +
        "or set DOCKER_HOST to a remote one.",
    );
  }
  if (process.getuid?.() !== 0) {
    const start = hasProgram("dockerd")
      ? "start Docker (sudo systemctl start docker)"
      : "install Docker (on Debian and Ubuntu: sudo apt-get install docker.io)";
    throw new RigError(
      `No Docker engine answers, and only root can start a private one. Either run pullrig as root, or ${start} ` +
        `and join its group (sudo usermod -aG docker "$USER", then log in again).`,
    );
  }
}

export function requirePrivateEngine(): void {
  requireRootOnLinux();
  const missing = [...engineProgramNames, "flock", "unshare", "mount"].filter((name) => !hasProgram(name));
  if (missing.length > 0) {
    throw new RigError(
      `No Docker engine answers, and a private one needs ${missing.join(", ")}. Run \`pullrig setup\`.`,
    );
  }
}
