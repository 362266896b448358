# The lab's router: DNS, the firewall and the forward proxy, which is ours, Squid or microsocks.
ARG BASE
FROM ${BASE}
LABEL pullrig.image=gateway
ARG SUITE

RUN sh /opt/pullrig/install-packages "$SUITE" nftables squid microsocks tcpdump

COPY check-login service.cjs /opt/pullrig/
ENTRYPOINT ["node", "--no-opt", "--sparkplug", "--liftoff-only", "--single-threaded-gc", "--min-semi-space-size=8", "/opt/pullrig/service.cjs"]
