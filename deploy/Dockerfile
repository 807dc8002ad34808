# From the repository's root: docker build -f deploy/Dockerfile -t agent-context-sync .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked && cp target/release/acs /acs

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 acs \
    && useradd --uid 10001 --gid 10001 --home-dir /data --shell /usr/sbin/nologin acs \
    && install -d -o 10001 -g 10001 -m 0700 /data
COPY --from=build /acs /usr/local/bin/acs
# Numeric, so that Kubernetes can prove runAsNonRoot.
USER 10001:10001
ENV ACS_LISTEN=0.0.0.0:3000 ACS_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:3000/healthz"]
ENTRYPOINT ["acs"]
CMD ["serve"]
