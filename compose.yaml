# `docker compose up` serves the app at http://127.0.0.1:8501. See docs/deployment.md.
name: market-agent

x-confined: &confined
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging: {driver: local}  # which rotates its files

x-checked: &checked
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 2m

x-after-postgres: &after-postgres
  postgres: {condition: service_healthy}

x-dotenv: &dotenv
  - {path: .env, required: false}

# These win over .env, which may have been written for running without Docker.
x-on-postgres: &on-postgres
  PGPASSFILE: /secrets/pgpass
  MARKET_AGENT_DATABASE_URL: postgresql://market@postgres/market
  MARKET_AGENT_HOME: /data

services:
  app:
    <<: *confined
    build: {context: ., dockerfile: docker/Dockerfile, target: app}
    command: [market-agent, --port, "8501"]
    depends_on: *after-postgres
    env_file: *dotenv
    environment:
      <<: *on-postgres
      MARKET_AGENT_LISTEN: 0.0.0.0
      MARKET_AGENT_IN_CONTAINER: "true"
    ports: ["127.0.0.1:${APP_PORT:-8501}:8501"]
    volumes: ["secrets:/secrets:ro", "data:/data", "models:/models"]
    healthcheck:
      <<: *checked
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8501/_stcore/health"]

  scheduler:
    <<: *confined
    build: {context: ., dockerfile: docker/Dockerfile, target: app}
    command: [market-agent, schedule]
    depends_on: *after-postgres
    environment:  # it needs no keys, so it gets none
      <<: *on-postgres
      MARKET_AGENT_CONTACT: ${MARKET_AGENT_CONTACT:-}
      MARKET_AGENT_MIRROR: ${MARKET_AGENT_MIRROR:-}
    volumes: ["secrets:/secrets:ro", "data:/data"]
    healthcheck:
      <<: *checked
      interval: 1m
      test: [CMD, market-agent, schedule, --check]

  postgres:
    <<: *confined
    build: {context: ., dockerfile: docker/Dockerfile, target: database}
    command: [start-postgres]
    environment:
      PGDATA: /var/lib/postgresql/data/cluster
      PGHOST: /tmp
      PGPASSFILE: /secrets/pgpass
    shm_size: 256mb
    stop_grace_period: 1m
    volumes: ["secrets:/secrets", "postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checked
      test: [CMD, pg_isready, --quiet, --dbname, market]

  jupyter:
    <<: *confined
    profiles: [jupyter]
    build: {context: ., dockerfile: docker/Dockerfile, target: jupyter}
    command: [start-jupyter, --ip, 0.0.0.0, --port, "8888"]
    depends_on: *after-postgres
    env_file: *dotenv
    environment:
      <<: *on-postgres
      HOME: /notebooks
      JUPYTER_TOKEN_FILE: /notebooks/.token
    ports: ["127.0.0.1:${NOTEBOOK_PORT:-8888}:8888"]
    volumes: ["secrets:/secrets:ro", "data:/data", "models:/models", "notebooks:/notebooks"]
    healthcheck:
      <<: *checked
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8888/api"]

  model:
    <<: *confined
    profiles: [model]
    build: {context: ., dockerfile: docker/Dockerfile, target: app}
    command: [serve-model, "${SERVED_MODEL:-unsloth/Qwen3-4B-Instruct-2507-GGUF}", --host, 0.0.0.0, --port, "8080"]
    volumes: ["models:/models"]
    healthcheck:
      <<: *checked
      start_period: 1h  # the first start downloads the model
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8080/health"]

volumes:
  postgres:
  secrets:
  data:
  models:
  notebooks:
