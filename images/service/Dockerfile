# What the gateway and the registry share.
ARG BASE
FROM ${BASE}
LABEL pullrig.image=service
ARG SUITE

COPY install-packages /opt/pullrig/
RUN sh /opt/pullrig/install-packages "$SUITE" nodejs iproute2
