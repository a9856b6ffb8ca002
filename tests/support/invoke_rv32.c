/* Calls any function of the library on the RISC-V system, for system.py. */
#include "gadgets/work.h"
#include "kernels/memory.h"
#include "targets/rv32-pq/ntt_unit.h"

typedef uint32_t (*any_function)(uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                                 uint32_t, uint32_t);

struct {
    any_function function;
    uint32_t argument[8];
} invocation;

_Alignas(8) uint8_t arena[32768];
_Alignas(8) uint8_t workspace[8192];
vk_work work;

uint32_t invoke(void) {
    const uint32_t *a = invocation.argument;
    return invocation.function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
}

/* The masks follow from the key. Returns whether the gadget gave back all that it took. */
uint32_t mask_key[VK_MASK_KEY_WORDS];

bool invoke_gadget(void) {
    vk_work_start(&work, workspace, sizeof workspace);
    vk_copy(work.masks->key, mask_key, VK_MASK_KEY_WORDS);
    vk_masks_start(work.masks);
    const uint8_t *next = work.space.next;
    invoke();
    return work.space.next == next;
}

static uint32_t empty_unit(void) {
    uint32_t found = 0;
    VK_UNIT->cursor = 0;
    for (size_t cell = 0; cell < (size_t)4 * VK_N; cell++) {
        found |= VK_UNIT->one;
    }
    return found;
}

/* Returns the OR of what the call left in the NTT unit's first cells. */
uint32_t invoke_and_search_unit(void) {
    empty_unit();
    invoke();
    return empty_unit();
}

/* A control: a kernel that leaves a coefficient in the NTT unit. */
void feeds_a_one(void) {
    VK_UNIT->modulus = 0;
    VK_UNIT->shape = 0;
    VK_UNIT->factor = 1;
    VK_UNIT->one = 1;
}

/* A control: a kernel that leaves some of its data on the stack. */
void spills_a_word(const uint32_t *in) {
    volatile uint32_t spilled = *in;
    (void)spilled;
}
