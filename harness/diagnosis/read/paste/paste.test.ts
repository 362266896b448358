import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readFiles, refusal, texts } from "../testing/inputs.js";
import { bundle, cloudConfig, modelTable, modelYaml } from "../testing/samples.js";

const saved = (name: string) => readFileSync(new URL(`../../../../test/cases/pastes/${name}.txt`, import.meta.url));
const read = async (input: string | Buffer) => texts(await readFiles({ "input.txt": input }));

const proxy = "http://proxy.example.test:8080";
const ours = "/etc/systemd/system/containerd.service.d/http-proxy.conf";
const dockerFolder = "/etc/systemd/system/docker.service.d";
const dockers = `${dockerFolder}/http-proxy.conf`;
const unnamed = ours.replace("http-proxy", "pasted");
const dropInWith = (noProxy: string) =>
  `[Service]\nEnvironment="HTTP_PROXY=${proxy}"\nEnvironment="HTTPS_PROXY=${proxy}"\nEnvironment="NO_PROXY=${noProxy}"\n`;
const file = dropInWith("localhost,127.0.0.1,10.0.0.0/8,.example.test");
const long = dropInWith(
  "localhost,127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,.svc,.cluster.local,.example.test",
);
const oneLine = `[Service]\nEnvironment="HTTP_PROXY=${proxy}" "HTTPS_PROXY=${proxy}" "NO_PROXY=localhost"\n`;
const cat = `root@n:~# cat ${ours}\n`;

const each = (text: string, change: (line: string, number: number) => string) =>
  text
    .replace(/\n$/, "")
    .split("\n")
    .map((line, index) => `${change(line, index + 1)}\n`)
    .join("");
const fold = (text: string, width: number) => text.replace(new RegExp(`.{${width}}(?=.)`, "g"), "$&\n");

test.each([
  ["folded", { [ours]: long }],
  ["bare-prompt", { [dockers]: file }],
  ["relative-cat", { [dockers]: file }],
  ["glued-prompt", { [ours]: file }],
  ["mail", { [ours]: file.replace("HTTPS_PROXY=http", "$&s"), "/etc/containerd/config.toml": "version = 2\n" }],
  ["cloud-init-mime", { [ours]: `[Service]\nEnvironment="HTTPS_PROXY=${proxy}"\n` }],
  ["quoted-bundle", { [ours.replace("http-", "")]: oneLine.replace("localhost", "$&,.example.test") }],
])("%s.txt", async (name, files) => {
  expect(await read(saved(name))).toEqual(files);
});

describe.each([
  "$ ",
  "# ",
  "",
  "% ",
  "❯ ",
  "root@n:~# ",
  "[core@n ~]$ ",
  "core@n ~ $ ",
  "bash-5.1# ",
  "/ # ",
  "node-1:~ # ",
  "node-1% ",
  "➜  ~ ",
  "➜  infra git:(main) ✗ ",
  "root@n ~> ",
  "(venv) me@n:~/x$ ",
  "PS C:\\Users\\me> ",
  "[10:02:11] prod » ",
  "┌──(root㉿n)-[~]\n└─# ",
  "me@laptop MINGW64 ~\n$ ",
  "\x1b]0;me@n: ~\x07\x1b[01;32mme@n\x1b[00m:~$ ",
])("the prompt %j", (prompt) => {
  test("is in no file", async () => {
    const paste = `${prompt}sudo cat ${dockers}\n${file}${prompt}cat /etc/environment\nno_proxy=a\n`;
    expect(await read(paste)).toEqual({ [dockers]: file, "/etc/environment": "no_proxy=a\n" });
  });
});

test.each([
  `$ cd /etc/systemd/system\n$ cd docker.service.d/\n$ ls\nhttp-proxy.conf\n$ cat ./http-proxy.conf\n${file}`,
  `$ cd ${dockerFolder} && sudo cat http-proxy.conf\n${file}`,
  `[root@n docker.service.d]# cat http-proxy.conf\n${file}[root@n docker.service.d]# `,
  `root@n /e/s/s/docker.service.d# cat http-proxy.conf\n${file}`,
  `root@n:/etc/containerd# cat ../systemd/system/docker.service.d/http-proxy.conf\n${file}`,
  `n in ${dockerFolder}\n❯ cat http-proxy.conf\n${file}\nn in ${dockerFolder}\n❯ `,
  `me@jump:~$ ssh n 'sudo cat ${dockers}'\nWarning: Permanently added 'n' to the list of known hosts.\n${file}`,
  `$ sudo cat "${dockers}" | grep -v '^#'\n[sudo] password for me: \n${file}`,
  `$ systemctl cat docker\n# ${dockers}\n${file}lines 1-5/5 (END)\n`,
  `$ tail -n +1 ${dockerFolder}/*\n==> ${dockers} <==\n${file}`,
  `$ cat <<EOF | sudo tee ${dockers}\n${each(file, (line) => `> ${line}`)}> EOF\n${file}`,
  `sudo tee ${dockers} >/dev/null <<'END'\n${file}END\nsudo systemctl daemon-reload\n`,
  `#!/bin/sh\nset -e\nexport http_proxy=x\ncat > ${dockers} <<EOF\n${file}EOF\nsystemctl restart docker\n`,
  `$ cat ${dockers}\n${file}$ grep sandbox /etc/containerd/config.toml\nversion = 2\n`,
  `$ cat ${dockers}\n${file}`.replaceAll("\n", "\n\n"),
  `$ cat ${dockers}\n${file}\nBR\nJo\njo@example.test | +1 555 0100\nhttps://example.test\n`,
  `${dockers}:\n${file}\ntime="2024-03-04T10:00:40Z" level=error msg="PullImage failed"\n`,
  `$ more ${dockerFolder}/*\n::::::::\n${dockers}\n::::::::\n${file}`,
  `  GNU nano 6.2     ${dockers}\n${file}\n\n^G Help  ^O Write Out\n`,
  `h3. ${dockers}\n{code:ini}\n${file}{code}\nplease check\n`,
  `my file ${dockers}\n\`\`\`${file.trimEnd()}\`\`\`\n`,
  each(`root@n:~# cat ${dockers}\n${file}`, (line) => `[10:00:01] ${line}`),
  `$ cat -n ${dockers}\n${each(file, (line, number) => `     ${number}\t${line}`)}`,
  `$ cat -A ${dockers}\n${each(file, (line) => `${line}$`)}`,
  `$ cat ${dockers}\n${file.trimEnd()}$ `,
  `[me@n ~]$ cat ${dockers}\n${file.trimEnd()}[me@n ~]$ systemctl is-active docker\nactive\n`,
  `Hi,\n\nour \`${dockers}\` is:\n\n\`\`\`ini\n${file}\`\`\`\n\nAny idea?\n`,
  `**${dockers}**\n\n${file}\n-- \nAnna\n+44 20 7946 0000\n`,
  `Hallo,\n\nin ${dockers} steht\nseit gestern:\n\n${each(file, (line) => `    ${line}`)}\nViele Grüße\n`,
  `It still fails.\n\nOn Monday, Support wrote:\n${each(`$ cat ${dockers}\n${file}`, (line) => `> > ${line}`)}> Thanks\n`,
  `From: a@example.test\nContent-Type: text/plain\nContent-Transfer-Encoding: quoted-printable\n\n$ cat ${dockers}\n${file.replaceAll("=", "=3D").replace("127.0", "127=\n.0")}`,
  `From: a@example.test\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee the file.\n--b\nContent-Type: application/octet-stream\nContent-Disposition: attachment; filename=out.txt\nContent-Transfer-Encoding: base64\n\n${btoa(`# ${dockers}\n${file}`)}\n--b--\n`,
  `$ cat ${dockers}\n${file}$ cat /etc/acme/agent.json\n{ "http-proxy": "${proxy}" }\n$ env | grep -i proxy\nhttp_proxy=x\n`,
])("Docker's drop-in is found in paste %#", async (paste) => {
  const customer = await readFiles({ "input.txt": paste });
  const files = customer.files.filter(({ role }) => role !== "stray");
  expect(texts({ ...customer, files })).toEqual({ [dockers]: file });
});

test.each([
  [`Hello,\n\nthis is our drop-in:\n${file}Kind regards\n`, unnamed],
  [`\`\`\`\n${file}\`\`\`\n`, unnamed],
  [each(file, (line) => `> ${line}`), unnamed],
  [each(file, (line, number) => `${number}:${line}`), unnamed],
  [`node-1 | CHANGED | rc=0 >>\n${file}`, unnamed],
  [`${file}~\n~\n"http-proxy.conf" 4L, 98B\n`, unnamed],
  [`Anna Berg  10:02 AM\nhere you go\n${file}Tom  10:04 AM\nthx\n`, unnamed],
  [`http-proxy.conf:\n${file}`, ours],
  [`docker-proxy.conf:\n${file}`, `${dockerFolder}/docker-proxy.conf`],
  [`We gave Docker this:\n\n${file}`, `${dockerFolder}/pasted.conf`],
  [`$ cat ${dockerFolder}/*.conf\n${file}`, `${dockerFolder}/pasted.conf`],
])("a file with no name is taken out of paste %#", async (paste, path) => {
  expect(await read(paste)).toEqual({ [path]: file });
});

test.each([48, 60, 73, 80, 100, 120])("a fold at %i columns is undone", async (width) => {
  expect(await read(fold(cat + long, width))).toEqual({ [ours]: long });
});

test.each([
  ["a pager's cut", saved("pager"), /:6: a pager has cut/],
  ["a pager's first page", `${cat}${file}lines 1-4\n`, /had not come to its end/],
  ["a mail's wrap", cat + oneLine.replace(' "HTTPS', '\n"HTTPS'), /:3: .*wrapped/],
  ["a link", cat + file.replace(proxy, `${proxy}<${proxy}/>`), /:3: .*rewritten/],
  ["a mail's quotes", `Our ${ours}:\n${file.replace(/"(.*)"/g, "“$1”")}`, /:3: .*curly quotes/],
  ["grep", `$ grep -i proxy ${ours}\n${file.replace("[Service]\n", "")}`, /only some/],
  ["an excerpt", `In ${ours} we have:\n\nEnvironment="HTTPS_PROXY=${proxy}"\n`, /only some/],
  ["dots", `$ cat /etc/containerd/config.toml\nversion = 2\n...\n`, /:3: lines were left out/],
  ["two files in one", `$ cat ${ours} ${dockers}\n${file}${file}`, /several files/],
  ["a shell's variable", `$ cat > ${ours} <<EOF\n[Service]\nEnvironment=HTTPS_PROXY=$P\nEOF\n`, /:3: the shell filled/],
  ["a cut table", `${modelTable("10.0.0.0/30,192.168.0>")}(END)\n`, /:6: a pager has cut/],
])("%s is named, and the file is asked for", async (_, paste, cause) => {
  const message = await refusal(readFiles({ "input.txt": paste }));
  expect(message).toMatch(cause);
  expect(message).toContain("Ask for the file itself");
});

test.each([
  ["a missing quote", file.replace('8080"', "8080")],
  ["a stray last word", `${file}EOF\n`],
  ["a missing section", file.replace("[Service]\n", "")],
  ["a list over two lines", dropInWith("localhost,\n.example.test")],
  ["words without a #", file.replace("\n", "\nProxy for the lab\n")],
  ["a command in a comment", `# cat /etc/environment\n${file}`],
  ["a placeholder", dropInWith("localhost,127.0.0.1,<your domain>").replace(/"(NO.*)"/, "$1")],
])("the customer's own fault stays: %s", async (_, content) => {
  expect(await read(`${cat}${content}root@n:~# `)).toEqual({ [ours]: content });
});

describe.each(
  Object.entries({
    cloudConfig,
    modelYaml,
    table: modelTable(),
    both: `${bundle}$ juju model-config\n${modelTable()}`,
  }),
)("%s", (_, wrapper) => {
  test.each([
    ["in a mail", `Subject: RE: pulls\n\nHi,\nhere is what we use:\n\n${wrapper}\nThanks,\nPlatform team\n`],
    ["in a reply", `Is this it?\n\nOn Monday, Ops wrote:\n${each(wrapper, (line) => `> ${line}`)}`],
    ["in colour", each(wrapper, (line) => `\x1b[36m${line}\x1b[0m`)],
    ["under a pager", `node-1:~ # cat it\n${wrapper}(END)\n`],
  ])("reads the same %s", async (_, paste) => {
    expect(await read(paste)).toEqual(await read(wrapper));
  });
});

test("numbered YAML reads the same", async () => {
  const numbered = each(cloudConfig, (line, number) => `${String(number).padStart(6)}\t${line}`);
  expect(await read(`$ cat -n user-data\n${numbered}`)).toEqual(await read(cloudConfig));
});

test("a wrapper that is not UTF-8 is refused", async () => {
  const input = Buffer.from(modelYaml.replaceAll('"', "\x93"), "latin1");
  expect(await refusal(readFiles({ input }))).toContain("input:5: this is not UTF-8 text");
});

const registries = 'mirrors:\n  "registry.corp.test":\n    endpoint:\n      - "http://registry.corp.test:5000"\n';
const daemonJson = '{\n  "insecure-registries": ["registry.corp.test"]\n}\n';

test.each([
  ["registries.yml", "", registries, "/etc/rancher/k3s/registries.yml"],
  ["registries.yaml", "", registries, "/etc/rancher/k3s/registries.yaml"],
  ["mail.md", "Hi, this is my registries.yml:\n\n", registries, "/etc/rancher/k3s/registries.yml"],
  ["daemon.json", "", daemonJson, "/etc/docker/daemon.json"],
  ["mail.md", "Hi, this is what we have:\n\n", daemonJson, "/etc/docker/daemon.json"],
])("a fenced config in %s after %j is read under its own name, without the fence", async (name, lead, text, path) => {
  const files = texts(await readFiles({ [name]: `${lead}\`\`\`\n${text}\`\`\`\n` }));
  expect(files[path]).toBe(text);
});
