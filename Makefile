# `make demo` and `make test` install whatever they need: Debian packages, then a virtual environment.
PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
RUN_PACKAGES = python3-venv tesseract-ocr tesseract-ocr-eng tesseract-ocr-osd ghostscript
TEST_PACKAGES = $(RUN_PACKAGES) unpaper tesseract-ocr-pan tesseract-ocr-tha $(shell cat training/packages.txt)

.PHONY: demo test lint test-packages run-packages

demo: $(VENV)/.run run-packages
	$(VENV)/bin/python examples/demo.py

test: $(VENV)/.dev test-packages
	$(VENV)/bin/pytest -q -n auto

lint: $(VENV)/.dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

run-packages:
	@.ci/install-packages $(RUN_PACKAGES)

test-packages: run-packages
	@.ci/install-packages $(TEST_PACKAGES)

$(VENV)/bin/pip: | run-packages
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install -q -e .
	@touch $@

# Torch brings 6 GB, which uv installs in half of pip's time. A sixth is Triton, for `torch.compile` only.
$(VENV)/.dev: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install -q uv
	echo triton | $(VENV)/bin/uv pip install -q --python $(VENV) --excludes - -e '.[dev]'
	@touch $@
