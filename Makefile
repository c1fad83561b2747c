# A front for CMake. Each target installs the packages that it lacks (see scripts/packages).
#
#   make               the libraries and tools, in build/
#   make demo          decode and profile the example capture
#   make test          the tests that need only the native toolchain
#   make test-all      those, and each of the following
#   make test-cross    those that build or run Arm programs, with a cross compiler and QEMU
#   make test-sanitize under ASan and UBSan
#   make test-threads  those that use threads, under ThreadSanitizer
#   make test-valgrind those of call stacks, under Valgrind, which sees uninitialised memory
#   make test-aarch64  those of the core, built for AArch64 and run under QEMU
#   make test-peers    with cross compilers, QEMU, a browser and Arm NN; a large install
#   make test-release  installing, packaging and the ABI
#   make lint          format check and static analysis
#   make bench         a comparison with the system's OpenCSD, the viewer on 1 GB, Python and the fleet
#   make fuzz          each fuzz target for FUZZ_SECONDS
#   make package       the .deb packages traceloom and python3-traceloom, in build/
#   make wheel         the Python package with its library, in build/

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 300
# Debian's Python packages serve only this interpreter.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all demo test test-all tests-built test-cross test-sanitize test-threads test-valgrind \
	test-aarch64 test-peers test-release lint bench fuzz package wheel clean

# $(call configure,FOLDER,FLAGS) and $(call build,FOLDER,FLAGS)
configure = cmake -S . -B $(1) --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF $(2) $(CMAKE_FLAGS)
build = $(call configure,$(1),$(2)) && cmake --build $(1) --parallel $(JOBS)

all:
	@scripts/install-packages build
	$(call build,build)

demo: all
	@scripts/demo build

test-all: test test-cross test-sanitize test-threads test-valgrind test-aarch64 test-peers test-release

tests-built:
	@scripts/install-packages build test
	$(call build,build,-DTRACELOOM_TESTS=ON)

test: tests-built
	@scripts/run-tests build --parallel $(JOBS) --label-exclude 'cross|peers|release'

test-sanitize:
	@scripts/install-packages build test cross
	$(call build,build/sanitize,-C cmake/Sanitize.cmake)
	@scripts/run-tests build/sanitize --parallel $(JOBS) --label-exclude 'corpus|peers|release'

test-valgrind: tests-built
	@scripts/install-packages cross valgrind
	@TRACELOOM_CHECKER='valgrind --quiet --error-exitcode=66' \
		scripts/run-tests build --parallel $(JOBS) --tests-regex 'cli/test_stacks'

test-aarch64:
	@scripts/install-packages build test cross
	$(call build,build/aarch64,-C cmake/AArch64.cmake)
	@scripts/run-tests build/aarch64 --parallel $(JOBS)

test-threads:
	@scripts/install-packages build test
	$(call build,build/threads,-C cmake/Threads.cmake) --target traceloom
	@scripts/run-tests build/threads --parallel $(JOBS) --tests-regex 'threads|listen_saving'

test-release: groups = deb wheel
test-cross test-peers test-release: test-%: tests-built
	@scripts/install-packages cross $* $(groups)
	@scripts/run-tests build --parallel $(JOBS) --label-regex $*

lint:
	@scripts/install-packages build test lint
	$(call configure,build,-DTRACELOOM_TESTS=ON)
	@scripts/lint build $(JOBS)

bench: all
	@scripts/install-packages test cross
	PYTHONPATH=tools python3 -B tools/bench/compare.py build
	PYTHONPATH=tools python3 -B tools/bench/window.py build
	PYTHONPATH=tools python3 -B -m bench.viewer build
	PYTHONPATH=tools:build/python $(PYTHON) -B -m bench.python build
	PYTHONPATH=tools python3 -B tools/bench/fleet.py build

fuzz:
	@scripts/install-packages build test fuzz
	$(call build,build/fuzz,-C cmake/Fuzz.cmake) --target fuzz
	TRACELOOM_BUILD=build/fuzz PYTHONPATH=tests:tools python3 -B tests/fuzz/workshop.py $(FUZZ_SECONDS)

package: all
	@scripts/install-packages deb
	cd build && cpack

wheel:
	@scripts/install-packages build wheel
	$(PYTHON) -m pip wheel --no-build-isolation --no-deps --wheel-dir build .

clean:
	rm -rf build
