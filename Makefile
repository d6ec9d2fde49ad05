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
FINDERS = zvres zvmst zvkin chain
SAMPLES ?= build/samples
SHIP = $(BIN)/python tools/ship_payload.py $@

weights: $(FINDERS:%=build/flavour-nets-%.weights)

build/flavour-nets-%.weights: | $(VENV)/.extras
	mkdir -p build $(SAMPLES)
	$(BIN)/python -m billfish_processors.flavour.training $@ --samples $(SAMPLES) \
		--finder $(patsubst %-zvres,%,find-vertices-$*)
	$(SHIP)

build/flavour-nets-chain.weights: | build/decay-chain-assignment.weights

build/decay-chain-assignment.weights: | $(VENV)/.extras
	mkdir -p build $(SAMPLES)
	$(BIN)/python -m billfish_processors.vertexing.decay_chain.training $@ --samples $(SAMPLES)
	$(SHIP)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.extras: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[test,lint]"
	touch $@ $(VENV)/.base
