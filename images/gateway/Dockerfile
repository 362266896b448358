# The lab's router: DNS, the firewall and the forward proxy, which is ours, Squid or microsocks.
ARG BASE
FROM ${BASE}
LABEL pullrig.image=gateway
ARG SUITE

RUN sh /opt/pullrig/install-packages "$SUITE" nftables squid microsocks tcpdump

COPY check-login service.cjs /opt/pullrig/
# A service spends its time in system calls, so optimising its JavaScript would cost more CPU than it saves.
ENTRYPOINT ["node", "--no-opt", "--liftoff-only", "--single-threaded", "/opt/pullrig/service.cjs"]
