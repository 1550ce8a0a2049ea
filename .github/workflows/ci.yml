name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: python:3.11.16-slim-bookworm  # Debian, since Ubuntu's chromium is a snap
      options: --init --shm-size 1g
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends bzip2 curl git npm
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  stack:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Bring the stack up, with no .env
        run: docker compose --profile jupyter up --build --wait --wait-timeout 300
      - name: Ask through the published port
        run: |
          python3 -m venv "$RUNNER_TEMP/browser"
          "$RUNNER_TEMP/browser/bin/pip" install --quiet playwright==1.66.1
          "$RUNNER_TEMP/browser/bin/python" docker/ask.py http://127.0.0.1:8501
      - name: Other hosts, and JupyterLab with no token, are refused
        run: |
          status() { curl --silent --output /dev/null --write-out '%{http_code}' "$@"; }
          test "$(status --header 'Host: elsewhere.example' http://127.0.0.1:8501)" = 400
          test "$(status http://127.0.0.1:8888/api/contents)" = 403
      - name: Back up and restore
        run: |
          docker compose exec -T app market-agent backup /data/backup.db
          docker compose exec -T app market-agent restore --replace /data/backup.db
      - if: failure()
        run: docker compose --profile jupyter logs
