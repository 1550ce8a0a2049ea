# Needs only Python 3.11 or later. uv is installed into .uv/, and everything else from uv.lock into .venv/.

PYTHON ?= python3
UV = .uv/bin/uv
RUN = $(UV) run --locked --python $(PYTHON)

.PHONY: run test lint bench

run: $(UV)
	$(RUN) --no-dev market-agent $(ARGS)

test: $(UV)
	$(RUN) pytest $(ARGS)

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

bench: $(UV)
	$(RUN) --group bench python -m benchmarks.stock_build.compare $(ARGS)

# Debian's Python comes without ensurepip, so pip there installs uv with no virtual environment.
$(UV):
	($(PYTHON) -m venv .uv && .uv/bin/pip install --quiet 'uv>=0.14,<0.15') \
		|| $(PYTHON) -m pip install --quiet --target .uv --upgrade 'uv>=0.14,<0.15'
