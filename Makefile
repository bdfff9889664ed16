PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test fuzz test-editors lint generate bench

run: $(INSTALLED)
	$(BIN)/smllm-lint validate --warnings --info examples

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto

# The seeded tests try SMLLM_FUZZ times as many cases.
fuzz: $(INSTALLED)
	SMLLM_FUZZ=$${SMLLM_FUZZ:-20} $(BIN)/pytest -q -n auto

# Needs the editors on PATH: see .ci/install-editors.
test-editors: $(INSTALLED)
	$(BIN)/pytest -q editors/tests

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench:
	@$(PYTHON) -m benchmarks $(PARTS)

generate: $(INSTALLED)
	$(BIN)/python tests/generated.py

$(INSTALLED): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
