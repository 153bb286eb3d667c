# Short names for the usual CMake commands. docs/building.md describes them.
BUILD ?= build
CMAKE_ARGS ?=
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local

.PHONY: all demo test test-gpu lint install clean configure
.NOTPARALLEL:

all: configure
	cmake --build $(BUILD) --parallel $(JOBS)

demo: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target sunder-cli cantilever
	$(BUILD)/bin/cantilever $(BUILD)/demo
	$(BUILD)/bin/sunder solve $(BUILD)/demo/stiffness.mtx $(BUILD)/demo/load.mtx -o $(BUILD)/demo/displacements.mtx

test: all
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error --timeout 300

test-gpu: all
	scripts/test-gpu.sh $(BUILD) $(JOBS)

lint: configure
	scripts/lint.sh $(BUILD) $(JOBS)

install: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target sunder-cli
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	cmake --build $(BUILD) --target clean

configure:
	@scripts/install-packages.sh g++ cmake ninja-build python3 libtbb-dev \
	  zlib1g-dev libcli11-dev nlohmann-json3-dev libgtest-dev libgmock-dev
	CMAKE_GENERATOR=Ninja cmake -B $(BUILD) $(CMAKE_ARGS)
