# One web process, two workers and PostgreSQL. docs/guides/deployment.md shows how to fill in .env.

x-evalhub: &evalhub
  build: .
  init: true # reaps the children of a worker cluster that was replaced
  restart: unless-stopped
  stop_grace_period: 35s # calls under way get 25 s to finish
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    EVALHUB_DATABASE_URL: postgres://evalhub:${POSTGRES_PASSWORD:?}@postgres/evalhub
    EVALHUB_SECRET_KEY: ${EVALHUB_SECRET_KEY:?}
    EVALHUB_ENCRYPTION_KEYS: ${EVALHUB_ENCRYPTION_KEYS:?}
    EVALHUB_ADMIN_PASSWORD: ${EVALHUB_ADMIN_PASSWORD:-}
    EVALHUB_ADMIN_API_KEY: ${EVALHUB_ADMIN_API_KEY:-}
    EVALHUB_GRPC_PORT: "4317"
    EVALHUB_PUBLIC_URL: ${EVALHUB_PUBLIC_URL:-}
    EVALHUB_OUTBOUND_ALLOW: ${EVALHUB_OUTBOUND_ALLOW:-}
    EVALHUB_RETENTION_DAYS: ${EVALHUB_RETENTION_DAYS:-}

services:
  web:
    <<: *evalhub
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8000:8000", "127.0.0.1:4317:4317"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *evalhub
    command: [worker]
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: evalhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=evalhub]
      interval: 2s
      retries: 30

volumes:
  postgres:
