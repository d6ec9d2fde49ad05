PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint weights

demo: $(VENV)/.base
	mkdir -p demo-output
	$(BIN)/billfish run flavour-tag -i examples/z-events.root -o demo-output/tags.root --overwrite
	$(BIN)/python examples/plot_efficiency.py demo-output/tags.root demo-output/efficiency.png

test: $(VENV)/.extras
	$(BIN)/pytest -n 2 --dist loadfile

lint: $(VENV)/.extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rebuilds the payloads of the shipped globaltag in conditions/, from simulation.
# Each recipe in steering/training/ is named as its payload.
RECIPES = $(basename $(notdir $(wildcard steering/training/*.yaml)))
SAMPLES ?= build/samples

weights: $(RECIPES:%=build/%.weights) build/working-points-zvres.weights

build/%.weights: steering/training/%.yaml | $(VENV)/.extras
	mkdir -p build $(SAMPLES)
	$(BIN)/billfish train $* -o $@ --samples $(SAMPLES) --overwrite
	$(BIN)/python tools/ship_payload.py ild $@

# Other recipes run the finder that this network belongs to.
FIRST = build/decay-chain-assignment.weights
$(filter-out $(FIRST),$(RECIPES:%=build/%.weights)): | $(FIRST)

build/working-points-zvres.weights: build/flavour-nets-zvres.weights
	rm -f $@
	$(BIN)/python tools/derive_working_points.py $@
	$(BIN)/python tools/ship_payload.py ild $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.extras: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[test,lint]"
	touch $@ $(VENV)/.base
