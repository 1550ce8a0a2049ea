# Three images: app (which is also the scheduler and the model server), jupyter and database.
# compose.yaml gives each its command and its health check.

FROM python:3.11.16-slim-bookworm AS base
ENV PATH=/opt/venv/bin:$PATH

FROM base AS build
RUN pip install --no-cache-dir uv==0.14.0
ENV VIRTUAL_ENV=/opt/venv UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv venv /opt/venv \
    && uv export --quiet --locked --no-dev --no-emit-project --output-file app.txt \
    && uv pip install --quiet --require-hashes --requirements app.txt
COPY README.md ./
COPY sql_market_agent sql_market_agent
RUN uv pip install --quiet --no-deps .

FROM build AS build-jupyter
RUN uv export --quiet --locked --only-group notebook --output-file notebook.txt \
    && uv pip install --quiet --require-hashes --requirements notebook.txt

FROM base AS runtime
# curl is for the health checks, and libgomp for llama.cpp. 999 is the user of Postgres, which writes the password.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 999 market \
    && useradd --system --uid 999 --gid 999 --home-dir /tmp market \
    && install --directory --owner 999 --group 999 --mode 700 /data /models /notebooks /secrets
ENV HOME=/tmp XDG_CACHE_HOME=/models PYTHONUNBUFFERED=1
WORKDIR /data
USER 999:999

FROM runtime AS jupyter
COPY --from=build-jupyter /opt/venv /opt/venv
COPY --chmod=755 docker/start-jupyter /usr/local/bin/
WORKDIR /notebooks

FROM postgres:17.11-bookworm AS database
RUN install --directory --owner 999 --group 999 --mode 700 /secrets
COPY --chmod=755 docker/start-postgres /usr/local/bin/
USER 999:999
ENTRYPOINT []

FROM runtime AS app
COPY --from=build /opt/venv /opt/venv
COPY --chmod=755 docker/serve-model /usr/local/bin/
CMD ["market-agent"]
