/* Adding public values to a shared polynomial, in the stream unit. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "gadgets/arithmetic.h"
#include "kernels/modular.h"
#include "targets/rv32-pq/flow.h"

void vk_poly_offset(vk_work *work, vk_shared_poly *x, uint32_t constant, const vk_poly *values,
                    unsigned shift, uint32_t q) {
    vk_pause(work);
    VK_FLOW(VK_POLY_WORDS, VK_ALWAYS(constant * VK_BOTH), .second = &x->share[0],
            .function = VK_FLOW_ADD, .factor = q, .to = &x->share[0]);
    if (values != NULL) {
        vk_poly *term = VK_TAKE(work, vk_poly, 1);
        VK_FLOW(VK_POLY_WORDS, .from = values, .function = VK_FLOW_MULTIPLY_ADD,
                .factor = 1U << shift, .to = term);
        vk_mod_sub(&x->share[0], term, q);
        vk_release(work, term);
    }
}

#endif
