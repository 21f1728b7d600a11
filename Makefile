PYTHON ?= python3.14
# The oldest runtime has no build for a later Python.
OLDEST_PYTHON ?= python3.12
VENV ?= .venv
BIN = $(VENV)/bin

PYTEST = KERAS_BACKEND=tensorflow $(BIN)/pytest -q
TEST_PARTS = test-rest test-jax test-exports test-core test-runs test-formats
CORE = tests/core
FORMATS = tests/corpus tests/documents tests/pretrained
EXPORTS = tests/test_architectures.py tests/test_protection.py
RUNS = tests/test_distributed.py tests/test_resume.py tests/test_divergence.py

.PHONY: demo test $(TEST_PARTS) test-light lint oldest-runtime

demo: $(VENV)/.installed
	$(BIN)/keras-nmt demo

# Two parts at a time, the longest first, as most tests keep only one core busy.
test: $(VENV)/.installed-dev
	$(MAKE) --no-print-directory -j2 $(TEST_PARTS)

test-rest:
	$(PYTEST) $(addprefix --ignore ,$(CORE) $(FORMATS) $(EXPORTS) $(RUNS))

test-jax:
	KERAS_BACKEND=jax $(BIN)/pytest -q tests/core --ignore tests/core/test_vocabulary.py

test-runs:
	$(PYTEST) $(RUNS)

test-core:
	$(PYTEST) $(CORE)

test-formats:
	$(PYTEST) $(FORMATS)

test-exports:
	$(PYTEST) $(EXPORTS)

# Makes an environment of its own, without TensorFlow.
test-light:
	PYTHON=$(PYTHON) tests/light_install.sh

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The interpreter of the stable iOS pod. Without it, the tests that need it are skipped.
oldest-runtime: .venv-oldest/.installed

.venv-oldest/bin/python:
	$(OLDEST_PYTHON) -m venv .venv-oldest

.venv-oldest/.installed: | .venv-oldest/bin/python
	.venv-oldest/bin/python -m pip install --quiet tensorflow-cpu==2.17.1
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@ $(VENV)/.installed
