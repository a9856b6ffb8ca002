# For a Makefile over a vendored copy, which is this file with include/ and src/ beside it.
#
# In:  VEILKEM_SHARES    1 to 16; default 2
#      VEILKEM_ARCH      auto (the default), portable, cortex-m4, armv6-m, rv32im or rv32-pq
#      VEILKEM_RECOMPUTE 1 or ON to re-encrypt and compare twice, against faults; default 0
#      VEILKEM_OPCODE    for rv32-pq: 0x77 (the default), 0x0B, 0x2B, 0x5B or 0x7B
# Out: VEILKEM_SOURCES   the .c and .S files to compile; names repeat between folders
#      VEILKEM_CPPFLAGS  for every file that includes <veilkem/veilkem.h>, yours too
#      VEILKEM_CFLAGS    for VEILKEM_SOURCES alone
#
# Any other build system can compile all of src/, which is auto. -DVEILKEM_TARGET=portable, armv7em,
# armv6m, rv32im or rv32-pq names the kernels. For one that takes a list of files and no such flag,
# this prints it:
#   make -s -f veilkem.mk VEILKEM_ARCH=cortex-m4
VEILKEM_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
VEILKEM_SHARES ?= 2
VEILKEM_ARCH ?= auto

ifeq ($(filter $(VEILKEM_SHARES),1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16),)
$(error VEILKEM_SHARES is '$(VEILKEM_SHARES)'; it must be between 1 and 16)
endif
ifeq ($(filter $(VEILKEM_ARCH),auto portable cortex-m4 armv6-m rv32im rv32-pq),)
$(error VEILKEM_ARCH is '$(VEILKEM_ARCH)'; it must be auto, portable, cortex-m4, armv6-m, rv32im \
    or rv32-pq)
endif
ifeq ($(VEILKEM_ARCH)$(filter $(VEILKEM_SHARES),1 2),rv32-pq)
$(error VEILKEM_SHARES is $(VEILKEM_SHARES), but the rv32-pq accelerators work on 1 or 2 shares; \
    use VEILKEM_ARCH=rv32im for more)
endif
veilkem_recompute := $(filter 1 ON on,$(VEILKEM_RECOMPUTE))
ifneq ($(filter-out 0 OFF off $(veilkem_recompute),$(VEILKEM_RECOMPUTE)),)
$(error VEILKEM_RECOMPUTE is '$(VEILKEM_RECOMPUTE)'; it must be 0, 1, OFF or ON)
endif
ifneq ($(and $(VEILKEM_OPCODE),$(filter-out rv32-pq,$(VEILKEM_ARCH))),)
$(error VEILKEM_OPCODE is only for VEILKEM_ARCH=rv32-pq)
endif

# All of src/ but the folders of other targets. src/base/target.h says how the sources then choose
# between a target's part and its portable twin.
veilkem_src := $(VEILKEM_DIR)/src
veilkem_target := $(filter-out auto,$(subst armv6-m,armv6m,$(subst cortex-m4,armv7em,$(VEILKEM_ARCH))))

# With auto, the files of a target come out empty on any other core. They are listed only if CC is for
# bare-metal Arm or RISC-V, and no -march or -mcpu rules out RV32IM by the macros that target.h reads.
# So no other Makefile needs a rule for assembly. CC may be set later.
veilkem_triple = $(shell $(CC) $(filter --target=%,$(CFLAGS)) -dumpmachine 2>/dev/null)
veilkem_macros = $(if $(filter -march=% -mcpu=%,$(CC) $(CFLAGS)),$(shell echo __riscv_xlen:__riscv_mul:__riscv_32e:__riscv_vector \
    | $(CC) $(filter --target=% -march=% -mcpu=% -mabi=%,$(CFLAGS)) -E -P - 2>/dev/null))
veilkem_rv32im = $(if $(filter-out 32:1:__riscv_32e:__riscv_vector,$(veilkem_macros)),,rv32im)
veilkem_folder = $(or $(veilkem_target), \
    $(if $(findstring -eabi,$(filter arm% thumb%,$(veilkem_triple))),armv7em armv6m), \
    $(if $(findstring linux,$(veilkem_triple)),,$(if $(filter riscv%,$(veilkem_triple)),$(veilkem_rv32im))))
veilkem_patterns = */*.c kernels/*/*.c schemes/*/*.c \
    $(foreach name,$(veilkem_folder),targets/$(name)/*.[cS] targets/$(name)/*/*.[cS])

VEILKEM_SOURCES = $(sort $(wildcard $(addprefix $(veilkem_src)/,$(veilkem_patterns))))
ifeq ($(wildcard $(veilkem_src)/*/*.c),)
$(error $(veilkem_src) is missing; copy all of src/)
endif
VEILKEM_CPPFLAGS := -I$(VEILKEM_DIR)/include -DVEILKEM_SHARES=$(VEILKEM_SHARES) \
    $(veilkem_target:%=-DVEILKEM_TARGET=%) $(veilkem_recompute:%=-DVEILKEM_RECOMPUTE=1) \
    $(VEILKEM_OPCODE:%=-DVEILKEM_OPCODE=%)
VEILKEM_CFLAGS := -I$(veilkem_src) -ffreestanding -ffunction-sections -fdata-sections
ifeq ($(VEILKEM_ARCH)$(findstring clang,$(CC)),rv32-pq)
# Only this tuning tells GCC that misaligned words and products are cheap, as on this core.
VEILKEM_CFLAGS += -mtune=size
endif

# Only when run by itself, so that it never becomes the default goal of your Makefile. The printed
# files must build with no flag but the include paths. So for a named target they are wrappers, written to
# build/, each of which names the target and includes one source.
ifeq ($(words $(MAKEFILE_LIST)),1)
ifneq ($(veilkem_recompute),)
$(error A list of files cannot carry VEILKEM_RECOMPUTE; compile them with -DVEILKEM_RECOMPUTE=1)
endif
ifneq ($(VEILKEM_OPCODE),)
$(error A list of files cannot carry VEILKEM_OPCODE; compile them with -DVEILKEM_OPCODE=$(VEILKEM_OPCODE))
endif
veilkem_wrapped := $(VEILKEM_DIR)/build/sources-$(veilkem_target)
veilkem_wrappers := $(if $(veilkem_target),$(VEILKEM_SOURCES:$(veilkem_src)/%=$(veilkem_wrapped)/%))
.PHONY: veilkem-sources
veilkem-sources: $(veilkem_wrappers)
	@printf '%s\n' $(or $(veilkem_wrappers),$(VEILKEM_SOURCES))

$(veilkem_wrapped)/%:
	@mkdir -p $(@D)
	@printf '#define VEILKEM_TARGET %s\n#include <%s>\n' $(veilkem_target) $* > $@
endif
