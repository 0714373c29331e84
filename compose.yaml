# Put SCRIPTLOOM_PUBLIC_URL and POSTGRES_PASSWORD in .env, and nginx in front. See docs/deploying.md.
x-scriptloom: &scriptloom
  build: .
  restart: unless-stopped
  init: true
  volumes: [project:/data]
  environment:
    SCRIPTLOOM_PUBLIC_URL: ${SCRIPTLOOM_PUBLIC_URL:?Give the address that people will use.}
    DATABASE_URL: postgresql://scriptloom:${POSTGRES_PASSWORD:?Choose one of letters and digits.}@database/scriptloom
    CELERY_BROKER_URL: redis://broker/0
    SCRIPTLOOM_PROLIFIC_TOKEN: ${SCRIPTLOOM_PROLIFIC_TOKEN:-}
    SCRIPTLOOM_LLM_URL: ${SCRIPTLOOM_LLM_URL:-}
    SCRIPTLOOM_LLM_MODEL: ${SCRIPTLOOM_LLM_MODEL:-}
    SCRIPTLOOM_LLM_KEY: ${SCRIPTLOOM_LLM_KEY:-}
  depends_on:
    database: {condition: service_healthy}
    broker: {condition: service_started}

services:
  web:
    <<: *scriptloom
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *scriptloom
    command: [worker]
    deploy: {replicas: 2}
  long-worker:
    <<: *scriptloom
    command: [worker, --long]
  database:
    image: postgres:17
    restart: unless-stopped
    volumes: [database:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: scriptloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, scriptloom]
      interval: 5s
  broker:
    image: redis:7
    restart: unless-stopped

volumes:
  project:
  database:
