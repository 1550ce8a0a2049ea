# Needs only Python 3.11 or later; name another with PYTHON=python3.12. ARGS goes to the program: make run ARGS=--sample.
# uv is installed into .uv/, and everything else from uv.lock into .venv/.

PYTHON ?= python3
UV = .uv/bin/uv
RUN = $(UV) run --locked --python $(PYTHON)

.PHONY: run notebook test lint bench

run: .venv/installed
	@.venv/bin/market-agent $(ARGS)

# A notebook runs in its own folder, where it wouldn't find .env.
notebook: $(UV)
	@$(RUN) --no-dev --group notebook $(if $(wildcard .env),--env-file .env) jupyter lab notebooks $(ARGS)

test: $(UV)
	$(RUN) pytest $(ARGS)

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

bench: $(UV)
	$(RUN) --group bench python -m benchmarks.stock_build.compare $(ARGS)

# `uv run` would spend a second of every launch checking the libraries' bytecode.
.venv/installed: pyproject.toml uv.lock | $(UV)
	@$(UV) sync --locked --python $(PYTHON) --no-dev --inexact
	@touch $@

# Debian's Python comes without ensurepip, so pip there installs uv with no virtual environment.
$(UV):
	@echo "Setting up in .uv/ and .venv/. This happens once, and takes a few minutes."
	@($(PYTHON) -m venv .uv >/dev/null && .uv/bin/pip install --quiet 'uv>=0.14,<0.15') \
		|| $(PYTHON) -m pip install --quiet --target .uv --upgrade 'uv>=0.14,<0.15'
