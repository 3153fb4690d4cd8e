# Every target sets up .venv by itself. qpth needs Python 3.11 or 3.12; override with PYTHON=...
PYTHON ?= $(shell for p in python3 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])' 2>/dev/null \
	&& echo $$p && break; done)
BIN := .venv/bin
READY := .venv/.installed

ifneq ($(and $(filter-out 0,$(GPU)),$(wildcard .venv/lib/*/site-packages/torch-*+cpu.dist-info)),)
$(warning .venv keeps torch's CPU build. Delete .venv for GPU=1 to take effect)
endif

.PHONY: cbfpy demo install lab docs paper verify reproduce export outputs results lint test test-slow test-all lock

demo: $(READY)
	@$(BIN)/saferl demo

install: $(READY)

lab: $(READY)
	@$(BIN)/python scripts/lab.py

docs: $(READY)
	@$(BIN)/python scripts/docs.py

# cbfpy brings JAX and a newer NumPy than .venv holds, so the comparison runs it from here.
cbfpy:
	$(PYTHON) -m venv .venv-cbfpy
	.venv-cbfpy/bin/pip install "cbfpy[elastiqp]==0.1.0"

paper: $(READY)
	@$(BIN)/saferl paper

# DATA=folder supplies the waypoints' recordings, the town's maps, BARN's worlds, or subfolders of them.
verify: $(READY)
	@$(BIN)/saferl verify $(if $(DATA),--data "$(DATA)")

# Also takes OUT=folder, and PROFILE=quick.
reproduce: $(READY)
	$(if $(filter-out quick full,$(PROFILE)),$(error PROFILE must be quick or full))
	@$(BIN)/saferl reproduce $(if $(filter quick,$(PROFILE)),--quick) \
		$(if $(OUT),--out "$(OUT)") $(if $(DATA),--data "$(DATA)")

export: $(READY)
	$(BIN)/ruff format -q
	$(BIN)/python scripts/export.py

# Runs the notebooks whose code changed. ALL=1 runs the others too, and NBS=path only those there.
outputs: export
	$(BIN)/python scripts/outputs.py $(if $(filter-out 0,$(ALL)),,--stale) $(NBS)

# Copies the stored tables' figures into the README.
results: $(READY)
	$(BIN)/python scripts/results.py

lint: $(READY)
	$(BIN)/python scripts/export.py --check
	$(BIN)/python scripts/outputs.py --check
	$(BIN)/python scripts/results.py --check
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	MPLBACKEND=Agg OMP_NUM_THREADS=1 $(BIN)/nbdev-test --n-workers 2
	$(BIN)/pytest -q -n 2 -m "not slow"

# The panel's test needs Chromium or Chrome on the PATH, or CHROMIUM=/path; without one it skips.
test-slow: verify
	$(BIN)/pytest -q -n 2 -m slow

test-all: test test-slow

lock: $(READY)
	$(BIN)/python scripts/lock.py

# GPU=1 takes torch with CUDA, and TORCH_INDEX=url names a mirror of its CPU builds.
$(READY): pyproject.toml requirements.lock
	@test -n "$(PYTHON)" || { echo "Python 3.11 or 3.12 is needed: make PYTHON=/path/to/python"; exit 1; }
	@$(PYTHON) scripts/install.py $(if $(filter-out 0,$(GPU)),--gpu) \
		$(if $(TORCH_INDEX),--torch-index "$(TORCH_INDEX)")
	@# Safety-Gymnasium pins an old Gymnasium and MuJoCo, so it comes without its dependencies.
	@$(BIN)/pip install -q --no-deps safety-gymnasium==1.0.0 xmltodict==1.1.1
	@touch $@
