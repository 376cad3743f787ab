# Each target sets up what it needs: a virtual environment, and for tests a browser.
PYTHON ?= python3
VENV ?= .venv
# On Linux the plain release brings gigabytes of CUDA, so only the CPU build will do.
TORCH ?= torch==2.13.0$(if $(filter Linux,$(shell uname)),+cpu)

BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
INSTALL := "$(BIN)/python" -m pip install --quiet --no-compile
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
APT_INSTALL := command -v apt-get >/dev/null && $(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends

.PHONY: demo test lint bench setup bundle system-packages

demo: $(VENV)/.demo
	"$(BIN)/jupyter" lab $(if $(SUDO),,--allow-root) $(ARGS) notebooks/quick-start.ipynb

test: lint system-packages
	cd js && npm test
	OPENBLAS_NUM_THREADS=1 "$(BIN)/pytest" --numprocesses 2 --dist loadfile $(ARGS)

lint: bundle
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-logo
	cd js && npm run check

bench: setup
	"$(BIN)/python" -m benchmarks $(ARGS)

setup: bundle system-packages

bundle: $(VENV)/.dev
	cd js && npm run build

system-packages: $(VENV)/.dev
	@command -v chromium >/dev/null || { echo "Installing Chromium"; $(APT_INSTALL) chromium; } || \
		"$(BIN)/playwright" install chromium
	@{ command -v firefox-esr || command -v firefox; } >/dev/null || { $(APT_INSTALL) firefox-esr; } || \
		echo "Firefox could not be installed, so its test will be skipped."
	@test -d /usr/share/datasets/fashion-mnist || { $(APT_INSTALL) dataset-fashion-mnist; } || \
		echo "Fashion-MNIST could not be installed, so its tests will be skipped."

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv "$(VENV)"

# Installing builds the bundle, so the demo is installed again when its sources change.
$(VENV)/.demo: pyproject.toml js/package.json $(shell find js/src -type f) | $(VENV)/pyvenv.cfg
	@echo "Installing outlier_widget and JupyterLab into $(VENV)"
	$(INSTALL) --editable ".[notebook]"
	@# JupyterLab's offer of news would cover the verdict buttons.
	@"$(BIN)/jupyter" labextension disable @jupyterlab/apputils-extension:announcements 2>/dev/null
	touch "$@"

$(VENV)/.dev: pyproject.toml js/package.json | $(VENV)/pyvenv.cfg
	@echo "Installing outlier_widget and its development tools into $(VENV)"
	$(INSTALL) --editable ".[dev]"
	@$(INSTALL) "$(TORCH)" 2>/dev/null || \
		echo "pip is not offered $(TORCH), so the tests of pretrained models will be skipped."
	touch "$@"
