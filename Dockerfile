FROM python:3.15-slim AS build
COPY . /source
RUN python -m venv /opt/evalhub \
    && /opt/evalhub/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.15-slim
# pg_dump and pg_restore, for `evalhub backup` and `evalhub restore`.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home evalhub \
    && install -d -m 0700 -o evalhub /data
COPY --from=build /opt/evalhub /opt/evalhub
ENV PATH=/opt/evalhub/bin:$PATH EVALHUB_DATA_DIR=/data EVALHUB_LOG_FORMAT=json EVALHUB_GRPC_PORT=4317
USER evalhub
VOLUME /data
EXPOSE 8000 4317
ENTRYPOINT ["evalhub"]
CMD ["serve", "--host", "0.0.0.0"]
