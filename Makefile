# Each target does its own set-up: Debian packages, a virtual environment, the native libraries.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
NATIVE := build/native
# With worksteal the workers start far apart, and so seldom wait for the same build.
PYTEST := $(BIN)/pytest -n auto --dist worksteal
SITE_PACKAGES = $(shell $(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
C_FILES = $(shell find include src research nist wolfssl firmware python examples tests -name '*.[ch]') \
    $(wildcard hardware/*/*.cpp hardware/sim/*.h)

HOST_PACKAGES := gcc libc6-dev cmake ninja-build python3-venv
CROSS_PACKAGES := gcc-arm-none-eabi libnewlib-arm-none-eabi
RISCV_PACKAGES := verilator g++ patch gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf
TEST_PACKAGES := $(CROSS_PACKAGES) $(RISCV_PACKAGES) \
    clang libclang-rt-dev lld valgrind git musl-tools pkgconf qemu-system-arm qemu-system-misc \
    libsodium-dev
# clang-tidy reads the tests and examples too, and so the headers of Valgrind and libsodium.
LINT_PACKAGES := clang-format clang-tidy valgrind verilator g++ patch libsodium-dev

.PHONY: demo check test test-wheel evidence lint performance venv native host-packages test-packages synthesis-tools clean
.NOTPARALLEL:

# Without the cross compiler the demo still runs its host part.
demo: native
	@scripts/install-packages $(CROSS_PACKAGES) || true
	@$(BIN)/veilkem demo

# Without Python's bytecode cache, each worker and each command under test would compile anew.
unexport PYTHONDONTWRITEBYTECODE

check: native $(VENV)/dev.stamp
	$(PYTEST) -q -m 'host(shares=2) and not evidence' tests/library tests/gadgets tests/kernels
	$(PYTEST) -q tests/python

test: native test-packages synthesis-tools
	$(PYTEST) $(PYTEST_ARGS)

test-wheel: native test-packages $(VENV)/dev.stamp
	$(BIN)/pytest -m wheel

# Measures whatever evidence/ lacks for the present code, and then runs the long tests.
evidence: native test-packages synthesis-tools
	$(BIN)/python -m scripts.evidence $(EVIDENCE_ARGS)
	$(BIN)/pytest -m evidence $(PYTEST_ARGS)

lint: venv
	@scripts/install-packages $(LINT_PACKAGES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	@echo clang-tidy; scripts/clang-tidy
	$(BIN)/python scripts/lint_hardware.py

# The same for the cycle counts alone, which README.md shows too.
performance: native test-packages
	$(BIN)/python -m scripts.evidence performance hardware-cycles

venv: host-packages $(VENV)/dev.stamp

# The package is installed without its native part, which Ninja then keeps up to date with src/.
native: host-packages $(VENV)/lab.stamp $(NATIVE)/build.ninja
	@flock $(NATIVE) cmake --build $(NATIVE)
	@flock $(NATIVE) cmake --install $(NATIVE) --prefix "$(SITE_PACKAGES)" > /dev/null

$(NATIVE)/build.ninja:
	cmake -G Ninja -S python -B $(NATIVE) -DCMAKE_BUILD_TYPE=Release --log-level=WARNING

$(VENV)/%.stamp: pyproject.toml include/veilkem/veilkem.h | $(BIN)/pip
	@echo "Installing veilkem[$*] and its dependencies into $(VENV)"
	@$(BIN)/pip install --quiet --disable-pip-version-check \
	    --config-settings wheel.cmake=false --editable '.[$*]'
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

host-packages:
	@scripts/install-packages $(HOST_PACKAGES)

test-packages:
	@scripts/install-packages $(TEST_PACKAGES)

# Yosys and nextpnr compile themselves at their first start.
synthesis-tools: $(VENV)/dev.stamp
	@$(BIN)/python -c 'from veilkem.lab.rtl.yosys import prepare; prepare(); prepare("nextpnr_ecp5")'

clean:
	rm -rf build $(VENV)
