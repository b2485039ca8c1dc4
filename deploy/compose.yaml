# Untried: it has not been run against a Docker engine. docs/deploying.md has the steps.
x-mailfilter: &mailfilter
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  init: true
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }
  environment:
    DATABASE_URL: postgresql://mailfilter@postgres/mailfilter
    # Apart from the URL, in which its special characters would need encoding.
    PGPASSWORD: ${POSTGRES_PASSWORD:?}
    REDIS_URL: redis://redis/0
    MAILFILTER_SECRET_KEY: ${MAILFILTER_SECRET_KEY:?}
    MAILFILTER_URL: ${MAILFILTER_URL:-}
    # The port is published on loopback only, so whatever reaches it is the host's proxy.
    MAILFILTER_PROXY_ADDRESS: "*"

services:
  site:
    <<: *mailfilter
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *mailfilter
    command: [worker]
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: mailfilter
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, mailfilter]
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  postgres:
