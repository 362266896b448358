import type { ProxyConfig } from "../../../../proxy/index.js";
import type { GatewayProxyOptions } from "../gateway-proxy.js";
import { accessLines } from "./access.js";
import { logFormat, managerClient } from "./account.js";

export interface SquidFiles {
  conf: string;
  accessLog: string;
  logins: string;
}

/** What images/gateway/check-login reads. */
export function loginsFile({ logins = [] }: ProxyConfig): string {
  return logins.map(({ user, password }) => `${Buffer.from(`${user}:${password}`).toString("hex")}\n`).join("");
}

function loginLines(path: string): string {
  return `auth_param basic program /usr/bin/perl /opt/pullrig/check-login ${path}
auth_param basic children 1 startup=0 idle=1
auth_param basic casesensitive on
acl logged_in proxy_auth REQUIRED
http_access deny !logged_in`;
}

export function squidConf(options: GatewayProxyOptions, config: ProxyConfig, files: SquidFiles): string {
  const { host, port, nameServer } = options;
  return `http_port ${host}:${port}
visible_hostname squid.invalid
tcp_outgoing_address ${host}
udp_incoming_address ${host}
udp_outgoing_address ${host}
dns_nameservers ${nameServer}
hosts_file none

# A scenario may change any answer between two requests.
positive_dns_ttl 0 seconds
negative_dns_ttl 0 seconds
server_persistent_connections off
cache deny all

# There is one Squid for each lab, so each is kept small.
cache_mem 0 MB
max_filedescriptors 1024
memory_pools off
client_db off
digest_generation off
pinger_enable off
netdb_filename none
mime_table /dev/null
pid_filename none
cache_log /dev/null

acl harness src ${managerClient}
logformat records ${logFormat}
access_log stdio:${files.accessLog} logformat=records !harness
http_access allow harness manager
http_access deny manager
${config.logins?.length ? loginLines(files.logins) : ""}
${accessLines(config, options.reachable()).join("\n")}
`;
}
