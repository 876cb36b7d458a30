# Set POSTGRES_PASSWORD and AUDITOR_SECRET_KEY in .env, then: docker compose up --detach
# In .env, put a value that holds a $ in single quotes, or Compose takes it for a variable.
x-auditor: &auditor
  build: .
  restart: unless-stopped
  init: true
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}
  # Every other setting in docs/deploy.md and docs/connect.md can be given there too.
  env_file: [{path: .env, required: false}]
  environment:
    DATABASE_URL: postgresql://auditor:${POSTGRES_PASSWORD:?letters and digits only}@postgres/auditor
    CELERY_BROKER_URL: redis://redis/0
    AUDITOR_SECRET_KEY: ${AUDITOR_SECRET_KEY:?50 random characters}
    AUDITOR_OLD_SECRET_KEY: ${AUDITOR_OLD_SECRET_KEY:-}
    AUDITOR_URL: ${AUDITOR_URL:-http://127.0.0.1:8000}
    # Any name when it is not set. Otherwise `web` is added, by which the other containers know the server.
    AUDITOR_ALLOWED_HOSTS: ${AUDITOR_ALLOWED_HOSTS:+web,}${AUDITOR_ALLOWED_HOSTS:-}
    AUDITOR_ALLOW_PRIVATE_WEBHOOKS: ${AUDITOR_ALLOW_PRIVATE_WEBHOOKS:-off}
    EMAIL_URL: ${EMAIL_URL:-}
    AUDITOR_METRICS_TOKEN: ${AUDITOR_METRICS_TOKEN:-}
    AUDITOR_OIDC_ISSUER: ${AUDITOR_OIDC_ISSUER:-}
    AUDITOR_OIDC_CLIENT_ID: ${AUDITOR_OIDC_CLIENT_ID:-}
    AUDITOR_OIDC_CLIENT_SECRET: ${AUDITOR_OIDC_CLIENT_SECRET:-}
    AUDITOR_OIDC_NAME: ${AUDITOR_OIDC_NAME:-}

services:
  web:
    <<: *auditor
    command: [web, --host, 0.0.0.0, --workers, "2"]
    ports: ["127.0.0.1:8000:8000"]
  quick:
    <<: *auditor
    command: [worker, quick]
  slow:
    <<: *auditor
    command: [worker, slow]
  alerts:
    <<: *auditor
    command: [worker, alerts]
  beat:
    <<: *auditor
    command: [beat]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: auditor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?letters and digits only}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, auditor]
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only wake-ups, which are sent again if they are lost.
    command: [redis-server, --save, ""]

volumes:
  postgres:
