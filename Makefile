PYTHON ?= python3
MARKERS ?= sdk
# The tests start hundreds of processes, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
INSTALL := $(BIN)/python scripts/install.py
SETUP := pyproject.toml constraints.txt $(wildcard $(addprefix oraclemem/oracle/kernel/*.,h cpp))

PYTEST := $(BIN)/python -m pytest --quiet --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: demo docs mcp-memory real-systems serve-model test test-backends test-cache test-docs test-install test-pages test-servers lint paper

demo: .venv/.installed
	rm -rf out/demo
	$(BIN)/oraclemem demo --out-dir out/demo

test: .venv/.installed-dev
	$(PYTEST)

test-backends: .venv/.installed-backends mcp-memory
	$(PYTEST) -m "$(MARKERS)"

mcp-memory: .venv/node/node_modules/.bin/mcp-server-memory

test-cache: .venv/.installed-dev
	$(BIN)/oraclemem reproduce --check

test-install: .venv/.installed-dev
	scripts/check_install.sh

test-docs: .venv/.installed-backends
	$(PYTEST) -m docs

test-pages: .venv/.installed-dev tests/report/node_modules
	$(BIN)/python -m pytest --quiet -m browsers tests/report

tests/report/node_modules: tests/report/package.json
	npm install --prefix tests/report --no-package-lock --ignore-scripts --no-audit --no-fund
	touch $@

test-servers: .venv/.installed-backends
	scripts/test_servers.sh

serve-model: .venv/.installed
	scripts/small_model/serve.sh $(ARGS)

real-systems: .venv/.installed-backends
	$(BIN)/python -m benchmarks.real_systems $(ARGS)

docs: .venv/.installed
	$(BIN)/python scripts/make_reference.py
	$(BIN)/python scripts/make_picture.py

paper:
	scripts/build_paper.sh

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/node/node_modules/.bin/mcp-server-memory: | $(BIN)/python
	npm install --prefix .venv/node --silent --ignore-scripts --no-audit --no-fund \
		@modelcontextprotocol/server-memory@2026.8.31

.venv/.installed: $(SETUP) | $(BIN)/python
	$(INSTALL) --editable '.[local]'
	touch $@

.venv/.installed-dev: $(SETUP) | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/.installed

.venv/.installed-backends: $(SETUP) | $(BIN)/python
	$(INSTALL) --editable '.[dev,backends]'
	touch $@ .venv/.installed-dev .venv/.installed
