# From the project's root: docker build -f docker/Dockerfile -t perigee .
FROM debian:bookworm-slim AS build
WORKDIR /source
COPY scripts/lib scripts/lib
RUN bash -c 'source scripts/lib/common.sh && install_build_packages'
COPY . .
RUN cmake --preset release -DPERIGEE_BUILD_TESTS=OFF \
 && cmake --build --preset release --parallel "$(nproc)" \
 && cmake --install build/release --component server --prefix /installed --strip

FROM debian:bookworm-slim
# The ids are those of the official Redis image, so that its volumes can be mounted here.
# redis-tools brings redis-cli, for `docker exec` and the health check.
RUN groupadd --system --gid 999 perigee \
 && useradd --system --uid 999 --gid perigee --home-dir /data perigee \
 && install -d -o perigee -g perigee /data \
 && apt-get update \
 && apt-get install -y --no-install-recommends libfmt9 liblzf1 libmimalloc2.0 libspdlog1.10 libssl3 redis-tools \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /installed /usr/local
COPY docker/perigee-entrypoint docker/perigee-health /usr/local/bin/

USER 999:999
VOLUME /data
WORKDIR /data
EXPOSE 6379
HEALTHCHECK --interval=5s --timeout=10s --start-period=60s CMD ["perigee-health"]
ENTRYPOINT ["perigee-entrypoint"]
CMD ["perigee"]
