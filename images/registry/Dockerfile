# The lab's internet: the Distribution registry. The test images are made from busybox, and sqop signs the Debian mirror.
ARG BASE
FROM ${BASE}
LABEL pullrig.image=registry
ARG SUITE

RUN sh /opt/pullrig/install-packages "$SUITE" docker-registry busybox-static sqop

COPY service.cjs /opt/pullrig/
ENTRYPOINT ["node", "--no-opt", "--sparkplug", "--liftoff-only", "--single-threaded-gc", "--min-semi-space-size=8", "/opt/pullrig/service.cjs"]
