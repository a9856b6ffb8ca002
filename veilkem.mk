# For a Makefile over a vendored copy, which is this file with include/ and src/ beside it.
#
# In:  VEILKEM_SHARES    1 to 16; default 2
#      VEILKEM_ARCH      portable (the default), cortex-m4 or rv32-pq
# Out: VEILKEM_SOURCES   the .c and .S files to compile; names repeat between folders
#      VEILKEM_CPPFLAGS  for every file that includes <veilkem/veilkem.h>, yours too
#      VEILKEM_CFLAGS    for VEILKEM_SOURCES alone
#
# For any other build system, this prints the files:
#   make -s -f veilkem.mk VEILKEM_ARCH=cortex-m4
VEILKEM_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
VEILKEM_SHARES ?= 2
VEILKEM_ARCH ?= portable

ifeq ($(filter $(VEILKEM_SHARES),1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16),)
$(error VEILKEM_SHARES is '$(VEILKEM_SHARES)'; it must be between 1 and 16)
endif
ifeq ($(filter $(VEILKEM_ARCH),portable cortex-m4 rv32-pq),)
$(error VEILKEM_ARCH is '$(VEILKEM_ARCH)'; it must be portable, cortex-m4 or rv32-pq)
endif
ifeq ($(VEILKEM_ARCH)$(filter $(VEILKEM_SHARES),1 2),rv32-pq)
$(error VEILKEM_SHARES is $(VEILKEM_SHARES), but the rv32-pq accelerators work on 1 or 2 shares; \
    use VEILKEM_ARCH=portable for more)
endif

# A target takes each file of src/arch/<arch>/ in place of the portable file with the same stem.
# Its folder one-share/ or two-share/ does the same at that share count, and what lies in a folder
# below those, such as gadgets/, takes the place of the file with that path in src/.
veilkem_src := $(VEILKEM_DIR)/src
veilkem_arch := $(veilkem_src)/arch/$(VEILKEM_ARCH)
veilkem_counted := $(veilkem_arch)/$(if $(filter 1,$(VEILKEM_SHARES)),one,two)-share
veilkem_kernels := $(sort $(wildcard $(veilkem_arch)/*.[cS] $(veilkem_counted)/*.[cS]))
veilkem_upper := $(sort $(wildcard $(veilkem_counted)/*/*.c))
veilkem_replaced := $(patsubst $(veilkem_counted)/%,$(veilkem_src)/%,$(veilkem_upper)) \
    $(patsubst %,$(veilkem_src)/arch/portable/%.c,$(basename $(notdir $(veilkem_kernels))))
veilkem_portable := $(wildcard $(addprefix $(veilkem_src)/,*/*.c schemes/*/*.c arch/portable/*.c))
ifeq ($(veilkem_kernels),)
$(error $(veilkem_arch) is missing; copy all of src/)
endif

VEILKEM_SOURCES := $(filter-out $(veilkem_replaced),$(sort $(veilkem_portable))) \
    $(veilkem_kernels) $(veilkem_upper)
VEILKEM_CPPFLAGS := -I$(VEILKEM_DIR)/include -DVEILKEM_SHARES=$(VEILKEM_SHARES)
VEILKEM_CFLAGS := -I$(veilkem_src) -ffreestanding -ffunction-sections -fdata-sections
ifeq ($(VEILKEM_ARCH)$(findstring clang,$(CC)),rv32-pq)
# Only this tuning tells GCC that misaligned words and products are cheap, as on this core.
VEILKEM_CFLAGS += -mtune=size
endif

# Only when run by itself, so that it never becomes the default goal of your Makefile.
ifeq ($(words $(MAKEFILE_LIST)),1)
.PHONY: veilkem-sources
veilkem-sources:
	@printf '%s\n' $(VEILKEM_SOURCES)
endif
