# Short names for the usual CMake commands. docs/building.md describes them.
BUILD ?= build
CMAKE_ARGS ?=
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 1800
PIP = .venv/bin/pip --quiet --disable-pip-version-check

.PHONY: all demo python test test-cpp test-python test-gpu wheel lint install clean
.PHONY: test-sanitizers test-sanitizers-all fuzz packages configure configure-python mpi
.NOTPARALLEL:

all: configure
	cmake --build $(BUILD) --parallel $(JOBS)

demo: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target sunder-cli cantilever
	$(BUILD)/bin/cantilever $(BUILD)/demo
	$(BUILD)/bin/sunder solve $(BUILD)/demo/stiffness.mtx $(BUILD)/demo/load.mtx -o $(BUILD)/demo/displacements.mtx

# The package is installed as editable, with an extension module that links the library in $(BUILD).
python: configure-python
	cmake --build $(BUILD) --parallel $(JOBS) --target _core
	SKBUILD_WHEEL_CMAKE=false SKBUILD_WHEEL_PY_API=py3 $(PIP) install --no-build-isolation --editable .

test: test-cpp test-python

test-cpp: mpi all
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error --timeout 300

test-python: mpi python
	@scripts/install-packages.sh libsuitesparse-dev
	$(PIP) install -r tests/python/requirements-peers.txt
	.venv/bin/pytest

test-gpu: mpi all
	scripts/test-gpu.sh $(BUILD) $(JOBS)

test-sanitizers: packages
	scripts/sanitize.sh $(BUILD)/sanitized $(JOBS) test

test-sanitizers-all: packages
	scripts/sanitize.sh $(BUILD)/sanitized $(JOBS) test-all

fuzz: packages
	scripts/sanitize.sh $(BUILD)/fuzz $(JOBS) fuzz $(FUZZ_SECONDS)

wheel: configure-python
	CMAKE_ARGS="$(CMAKE_ARGS)" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(PIP) wheel --no-deps -w dist .

lint: mpi configure-python
	scripts/lint.sh $(BUILD) $(JOBS)

install: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target sunder-cli
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	cmake --build $(BUILD) --target clean

# Only the tests and the linters install MPI. An MPI that is there already is kept.
mpi:
	@command -v mpicc >/dev/null && command -v mpiexec >/dev/null || \
	  scripts/install-packages.sh libopenmpi-dev openmpi-bin

packages:
	@scripts/install-packages.sh g++ cmake ninja-build python3 libtbb-dev \
	  zlib1g-dev libcli11-dev nlohmann-json3-dev libgtest-dev libgmock-dev libeigen3-dev pkg-config \
	  liblapack-dev libblas-dev

configure: packages
	CMAKE_GENERATOR=Ninja cmake -B $(BUILD) -DSUNDER_PYTHON=OFF $(CMAKE_ARGS)

configure-python: configure
	@scripts/install-packages.sh python3-dev python3-venv
	test -x .venv/bin/pip || python3 -m venv .venv
	$(PIP) install -r python/requirements-dev.txt
	cmake -B $(BUILD) -DSUNDER_PYTHON=ON -DPython_EXECUTABLE=$(CURDIR)/.venv/bin/python
