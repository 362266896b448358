// A fix is made from what collect.sh packed, and its command is run on the original files.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, existsSync, lstatSync, mkdirSync, mkdtempSync } from "node:fs";
import { readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { needs, skipWithout } from "../../../test/testing/host-needs.js";
import { folder, mend, P, setupOf, variablesOf } from "../analysis/testing/cases.js";
import { collectScript } from "../collect/index.js";
import { treeContents } from "../collect/testing/run-script.js";
import { addFile } from "../edit/files.js";
import { Secrets } from "../quoting/secrets.js";
import { readCustomer } from "../read/index.js";
import { madeUpLogin } from "../setup.js";
import { caFolderOf, caToCome } from "../trust-store.js";
import { fixOf } from "./index.js";
import { diffFile } from "./patch.js";

beforeEach((context) => skipWithout(context, needs.gnuPatch));

const dropIn = `${folder}/proxy.conf`;
const owner = process.getuid() === 0 ? 1234 : process.getuid();

/** Each file is a content or a link's `{ target }`. */
function nodeWith(files) {
  const top = mkdtempSync(join(tmpdir(), "pullrig-fix-"));
  onTestFinished(() => rmSync(top, { recursive: true }));
  const root = join(top, "root");
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(root + path), { recursive: true });
    if (content.target) symlinkSync(content.target, root + path);
    else {
      writeFileSync(root + path, content);
      chmodSync(root + path, 0o600);
      chownSync(root + path, owner, process.getgid());
    }
  }
  return { top, root, text: (path) => readFileSync(root + path, "utf8") };
}

function collected({ top, root }) {
  const env = { PATH: process.env.PATH, PULLRIG_ROOT: root };
  execFileSync("sh", ["-s", "node.tar.gz"], { input: collectScript(), cwd: top, env, stdio: "pipe" });
  return readCustomer([join(top, "node.tar.gz")]);
}

function fixFor(customer, change) {
  const setup = setupOf(customer.files, { internal: ["registry.corp.test"] });
  const after = change(setup);
  return fixOf(setup, { setup: after }, new Secrets({ customer, setup }, [after]));
}

/** The real programs run on the folder that stands for the node. Those that would touch this machine are only noted. */
function run({ top, root }, { diff, command }, input = "") {
  writeFileSync(join(top, "fix.diff"), diffFile(diff, []));
  const sudo = 'sudo() { case $1 in systemctl|update-*) echo "ran $*" ;; *) "$@" ;; esac; }';
  const moved = command.replace(/(?<=[ >])\/(?=etc\/|opt\/|usr\/| -p1)/g, `${root}/`);
  expect(moved.replaceAll(root, "root")).not.toMatch(/[\s>'"]\/(etc|opt|usr|var|run|lib|\s)/);
  return spawnSync("sh", ["-c", `${sudo}; ${moved}`], { cwd: top, input, encoding: "utf8" });
}

function cure(node, fix, input) {
  const { status, stdout, stderr } = run(node, fix, input);
  expect(status, `${stdout}${stderr}${fix.command}\n${fix.instructions.join("\n")}`).toBe(0);
  expect(stdout).toContain("ran systemctl restart containerd");
  expect(stdout).not.toMatch(/offset|fuzz/);
  return stdout;
}

const mended = (image) => (setup) => mend(image ? { ...setup, image } : setup).setup;
const variablesOn = async ({ root }) => variablesOf(setupOf((await readCustomer([root])).files));

test("the fix for a collected node gives the intended settings, and keeps every other byte, the mode and the owner", async () => {
  const password = fc.stringMatching(/^Pw[a-w0-9]{2,5}[@#/!:]?[A-W]{3}$/);
  const hosts = fc.uniqueArray(fc.stringMatching(/^(node[1-9]|gitlab|[a-c]{2}\.test)$/), {
    minLength: 1,
    maxLength: 6,
  });
  const aside = fc.subarray(["# Ask Bob, 555 0100", "", "Environment=TOKEN=s3cret77", "LimitNOFILE=4096", "; old"]);
  const faults = fc.constantFrom("login", "profile", "curly", "percent", "unlisted", "separator");
  const cases = fc.record({ password, hosts, above: aside, below: aside, end: fc.constantFrom("\n", "\r\n"), faults });
  const property = fc.asyncProperty(cases, async ({ password, hosts, above, below, end, faults: fault }) => {
    const url = P.replace("//", `//bob:${encodeURIComponent(password)}@`);
    // The other password has the same mask.
    const other = url.replace("Pw", "Qz");
    const inUnit = (name, value) => `Environment="${name}=${value.replaceAll("%", "%%")}"`;
    const [proxy, spaced, list] = [inUnit("HTTPS_PROXY", url), `localhost ${hosts.join(" ")}`, hosts.join(",")];
    const unit = (...lines) => ["[Service]", ...above, ...lines, ...below, ""].join(end);
    const shell = (lead) =>
      `# Ours\nKEY=s3cret77\n${lead}https_proxy=${url}\n${lead}http_proxy=${other}\n${lead}no_proxy="${spaced}"\n`;
    const inside = "registry.corp.test";
    const [path, content, image] = {
      login: ["/etc/environment", shell("")],
      profile: ["/etc/profile.d/site.sh", shell("export ")],
      curly: [
        dropIn,
        unit(inUnit("HTTP_PROXY", other), proxy.replace(/"(.*)"/, "“$1”"), inUnit("NO_PROXY", `${list},${inside}`)),
      ],
      percent: [dropIn, unit(`Environment="HTTPS_PROXY=${url.replace("@", "%2Fa@")}"`)],
      unlisted: [dropIn, unit(proxy, inUnit("NO_PROXY", spaced)), `${inside}/a:1`],
      separator: [dropIn, unit(proxy, inUnit("NO_PROXY", `${spaced} ${inside}`)), `${inside}/a:1`],
    }[fault];
    const [node, twin] = [nodeWith({ [path]: content }), nodeWith({ [path]: content })];
    const customer = await collected(node);
    const login = (files) => (setup) => mended(image)(withLoginOf(setup, files));
    const fix = fixFor(customer, login(customer.files));
    cure(node, fix);

    // What the same rules make of the unmasked files is what was intended.
    const { files } = await readCustomer([twin.root]);
    const intended = login(files)(setupOf(files, { internal: [inside] })).files;
    const texts = (entries) => Object.fromEntries(entries.map(([name, bytes]) => [name, bytes.toString()]));
    expect(texts(Object.entries(treeContents(node.root)))).toEqual(
      texts(intended.map((one) => [one.path, one.content])),
    );
    expect(statSync(node.root + path)).toMatchObject({ mode: 0o100600, uid: owner });
    for (const one of intended) expect(statSync(node.root + one.path).mode).toBe(0o100600);
    expect(JSON.stringify({ ...fix, diff: fix.diff.toString() })).not.toMatch(/xx|Pw|Qz|s3cret/);
  });
  await fc.assert(property, { seed: 19, numRuns: 24, endOnFailure: true });
}, 120_000);

/** The proxy wants the login that the files give for HTTPS. */
function withLoginOf(setup, files) {
  const [, user, password] = /https_proxy=http:\/\/(\w+):(.*)@/i.exec(files.map(({ content }) => content).join(""));
  const login = { user, password: decodeURIComponent(password.replaceAll("%%", "%")) };
  return { ...setup, network: { ...setup.network, proxy: { ...setup.network.proxy, login } } };
}

test("a list of 80 masked entries keeps them all", async () => {
  const hosts = Array.from({ length: 80 }, (_, n) => `node${n}`);
  const node = nodeWith({ "/etc/environment": `HTTPS_PROXY=${P}\nNO_PROXY="localhost ${hosts.join(" ")}"\n` });
  cure(node, fixFor(await collected(node), mended()));
  expect((await variablesOn(node)).NO_PROXY).toBe(`localhost,${hosts.join(",")},127.0.0.1,registry.corp.test`);
});

test.for([
  ["collected", collected],
  ["given as a folder", ({ root }) => readCustomer([root])],
])("the target of a link is patched, if the node is %s", async ([, read]) => {
  const line = `Environment="HTTPS_PROXY=${P}" "NO_PROXY=registry.corp.test"\n`;
  const target = "/opt/site/proxy.conf";
  const node = nodeWith({ [dropIn]: { target }, [target]: `# Site\n[Service]\n${line.replace('"', "“")}` });
  cure(node, fixFor(await read(node), mended()));
  expect(node.text(target)).toBe(`# Site\n[Service]\n${line}`);
  expect(lstatSync(node.root + dropIn).isSymbolicLink()).toBe(true);
  expect(statSync(node.root + target)).toMatchObject({ mode: 0o100600, uid: owner });
});

test("a password that sos has masked is respelt for the unit", async () => {
  const environment = (login) => ({ "/etc/environment": `HTTPS_PROXY=${P.replace("//", `//${login}@`)}\n` });
  const [node, report] = [nodeWith(environment("bob:p%40ss")), nodeWith(environment("******:******"))];
  const customer = await readCustomer([report.root]);
  const login = { user: "******", password: "******" };
  const withLogin = (setup) => ({ ...setup, network: { ...setup.network, proxy: { ...setup.network.proxy, login } } });
  cure(
    node,
    fixFor(customer, (setup) => mend(withLogin(setup)).setup),
  );
  expect(node.text(`${folder}/http-proxy.conf`)).toContain("//bob:p%%40ss@");
});

test.for([
  [
    `Environment="HTTPS_PROXY=http://USER:PASSWORD@p:1"`,
    'Environment="HTTPS_PROXY=http://C%%5Cbob:a%%22%%24%%27%%C3%%A9%%20@p:1"',
  ],
  [`Environment="HTTP_PROXY=http://bob:PASSWORD@p:1"`, 'Environment="HTTP_PROXY=http://bob:C%%5Cbob@p:1"'],
])("a login that only the customer knows is asked for, in %s", async ([line, expected]) => {
  const node = nodeWith({ "/etc/environment": `HTTPS_PROXY=${P}\n` });
  const written = line.replace("USER", madeUpLogin.user).replace("PASSWORD", madeUpLogin.password);
  const fix = fixFor(await collected(node), (setup) => addFile(setup, dropIn, "drop-in", ["[Service]", written]));
  cure(node, fix, `C\\bob\na"$'é \n`);
  expect(node.text(dropIn)).toBe(`[Service]\n${expected}\n`);
  expect(fix.instructions[0]).toContain("only root may read it");
});

test.for([
  ["an edit", `Environment=“HTTPS_PROXY=${P.replace("//", "//bob:s3cret@")}”`],
  ["a diff", `Environment=“HTTPS_PROXY=${P}”`],
])("nothing is written or restarted if the file has changed under %s", async ([, line]) => {
  const node = nodeWith({ [dropIn]: `[Service]\n${line}\n` });
  const fix = fixFor(await collected(node), mended());
  writeFileSync(node.root + dropIn, "[Service]\nUser=bob\n");
  const { status, stdout } = run(node, fix);
  expect(status).not.toBe(0);
  expect(stdout).not.toContain("ran ");
  expect(node.text(dropIn)).toBe("[Service]\nUser=bob\n");
});

test.for([
  ["/usr/local/share/ca-certificates", "update-ca-certificates"],
  ["/etc/pki/ca-trust/source/anchors", "update-ca-trust"],
])("a CA is saved in %s, and %s runs before the restart", async ([store, update]) => {
  const [node, path] = [nodeWith({ "/etc/environment": `HTTPS_PROXY=${P}` }), `${store}/a.crt`];
  mkdirSync(node.root + store, { recursive: true });
  const customer = await collected(node);
  const folderOf = (setup) => caFolderOf({ ...setup, hasAnchors: customer.hasAnchors });
  const fix = fixFor(customer, (setup) => addFile(setup, `${folderOf(setup)}/a.crt`, "certificate", caToCome));
  expect(run(node, fix).stdout).toBe("");
  writeFileSync(join(node.top, "ca.crt"), caToCome.join("\n"));
  expect(cure(node, fix)).toMatch(new RegExp(`^ran ${update}\nran systemctl`));
  expect(existsSync(node.root + path)).toBe(true);
});

test("a UTF-16 file is converted where it stands", async () => {
  const text = `[Service]\r\nEnvironment=HTTPS_PROXY=${P} NO_PROXY=registry.corp.test\r\n`;
  const node = nodeWith({ [dropIn]: Buffer.from(`\ufeff${text}`, "utf16le") });
  cure(node, fixFor(await collected(node), mended()));
  expect(node.text(dropIn)).toBe(text);
});
