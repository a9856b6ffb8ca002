/* What every gadget needs: memory, masks, and a way to let interrupts in. */
#ifndef VK_GADGETS_WORK_H
#define VK_GADGETS_WORK_H

#include "base/check.h"
#include "base/workspace.h"
#include "gadgets/sections.h"
#include "kernels/gates.h"
#include "kernels/memory.h"
#include "masks/masks.h"

/* What the checks of faults.h go by. It is volatile, so that no compiler can prove them needless.
 */
typedef volatile struct {
    uint32_t faults;          /* zero until a check fails */
    uint32_t steps;           /* one for each pause */
    uint32_t operands;        /* the sum of the addresses that were noted */
    uint32_t steps_to_sample; /* both together, for the first secret polynomial */
    uint32_t nonces;          /* see vk_absorb_nonce */
    const vk_plane *awaited;  /* see vk_await_hash */
} vk_trail;

typedef struct {
    vk_workspace space; /* all zero from space.next on */
    vk_masks *masks;    /* the first block of the workspace */
    vk_gate *gate;      /* for whichever gadget runs; an adder's carry does not survive an AND */
    vk_sections sections;
    vk_trail trail;
} vk_work;

/* Ends one critical section and starts the next. It stands before or after each long kernel, and so
 * also serves to count an operation's steps. */
static inline void vk_pause(vk_work *work) {
    work->trail.steps++;
    if (work->sections.enter != NULL) {
        vk_sections_pause(&work->sections);
    }
}

/* These go round public work, which needs no section. One pair may lie within another. */
void vk_leave(vk_work *work);
void vk_enter(vk_work *work);

/* Zeroes size bytes at the 8-byte aligned memory, and lays the work out there, with no
 * callbacks for sections. The caller then fills work->masks->key, and calls vk_masks_start. */
void vk_work_start(vk_work *work, void *memory, size_t size);

/* count zeroed objects of a type. */
#define VK_TAKE(work, type, count)                                                                 \
    ((type *)vk_workspace_take(&(work)->space, (count) * sizeof(type)))

/* Wipes and gives back the block and all that was taken after it. Without the wipe, a later share
 * could overwrite another share of the same secret, and the memory cell would leak their XOR.
 * It also pauses. */
void vk_release(vk_work *work, void *block);

/* Wipes all the memory, the stack and the registers, and ends the last section. */
static inline __attribute__((always_inline)) void vk_work_end(vk_work *work) {
    vk_release(work, work->masks);
    vk_clear_stack();
    vk_leave(work);
}

#endif
