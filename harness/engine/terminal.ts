import type { Duplex } from "node:stream";
import type Docker from "dockerode";

/** Joins this process's standard streams to a login shell in a container, until the shell ends. */
export async function attachShell(container: Docker.Container): Promise<void> {
  const { stdin, stdout, stderr } = process;
  const Tty = Boolean(stdin.isTTY && stdout.isTTY);
  const exec = await container.exec({
    // The container's own variables are the boot script's, and no business of the user's commands.
    Cmd: ["env", "-i", `TERM=${Tty ? "xterm-256color" : "dumb"}`, "HOME=/root", "USER=root", "bash", "--login"],
    WorkingDir: "/root",
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    Tty,
  });
  const stream = (await exec.start({ hijack: true, stdin: true, Tty })) as Duplex;
  // The shell may have ended already.
  const resize = (): void => void exec.resize({ h: stdout.rows, w: stdout.columns }).catch(() => undefined);

  if (Tty) {
    stdin.setRawMode(true);
    stdout.on("resize", resize);
    resize();
    stream.pipe(stdout, { end: false });
  } else {
    container.modem.demuxStream(stream, stdout, stderr);
  }
  stdin.pipe(stream);
  await new Promise((resolve) => ["end", "close", "error"].forEach((event) => stream.on(event, resolve)));

  stdin.unpipe(stream).pause();
  stdout.off("resize", resize);
  if (Tty) stdin.setRawMode(false);
  stream.destroy();
}
