# A thin front for CMakePresets.json. See docs/building.md.

PRESET ?= default
PYTHON ?= python3
JOBS ?= $(shell nproc)
FOLDER = $(if $(filter default,$(PRESET)),build,build-$(PRESET))

# This takes effect only in a new folder, so one that plain `cmake` made is used as it is.
export CMAKE_GENERATOR ?= Ninja

.PHONY: all configure programs install demo test bench lint fuzz wheel gpu-bundle

all: configure
	cmake --build $(FOLDER) -j $(JOBS) --target gridmate

configure:
	@scripts/install-packages build $(if $(filter test,$(MAKECMDGOALS)),mpi) \
	  $(if $(filter sanitize tsan,$(PRESET)),fuzz)
	cmake --preset $(PRESET) $(CMAKE_FLAGS)

install: all
	cmake --install $(FOLDER) $(if $(PREFIX),--prefix $(PREFIX))

demo: all
	@scripts/demo $(FOLDER)/gridmate

programs: configure
	cmake --build $(FOLDER) -j $(JOBS)

test: programs
	ctest --test-dir $(FOLDER) -j $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

bench: configure
	cmake --build $(FOLDER) -j $(JOBS) --target gridmate_bench
	$(FOLDER)/gridmate_bench $(BENCH_FLAGS)

lint:
	@scripts/install-packages build lint python
	cmake --preset lint $(CMAKE_FLAGS) \
	  -DPython_EXECUTABLE="$$(scripts/python-tools python -c 'import sys; print(sys.executable)')"
	scripts/lint build-lint

fuzz:
	@scripts/install-packages build fuzz
	cmake --preset fuzz $(CMAKE_FLAGS)
	cmake --build build-fuzz -j $(JOBS) --target fuzzers

wheel:
	scripts/build-wheel

gpu-bundle:
	@scripts/install-packages build bundle python
	rm -rf build-gpu-bundle/_native.*.so
	$(PYTHON) -m venv --clear build-gpu-bundle/venv
	build-gpu-bundle/venv/bin/pip install --quiet 'nanobind>=2.5,<4'
	cmake --preset gpu-bundle -U '*Python*' $(CMAKE_FLAGS) \
	  -DPython_EXECUTABLE=$(CURDIR)/build-gpu-bundle/venv/bin/python
	cmake --build build-gpu-bundle -j $(JOBS)
	scripts/gpu-bundle/pack build-gpu-bundle gpu-bundle
