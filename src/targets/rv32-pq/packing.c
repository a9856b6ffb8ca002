/* Unpacking and packing in the stream unit. The other common width is packed by unrolled code: a
 * taken branch costs this core dearly. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/packing.h"
#include "kernels/portable/unpacking.h"
#include "targets/rv32-pq/flow.h"

void vk_unpack(vk_poly *out, const uint8_t *in, unsigned bits) {
    VK_FLOW(VK_POLY_WORDS, .from = in, .unaligned = true, .width = bits, .to = out);
}

enum { PERIOD = 8 }; /* pairs that fill whole words, at any even width */

VK_INLINE void pack_even_width(uint8_t *out, const uint16_t *in, unsigned bits) {
    for (const uint16_t *end = in + VK_N; in != end; in += 2 * PERIOD, out += 2 * bits) {
        uint32_t held = 0;
        VK_UNROLL
        for (unsigned c = 0; c < 2 * PERIOD; c++) {
            const unsigned at = c * bits % 32;
            const uint32_t value = in[c];
            held |= value << at;
            if (at + bits >= 32) {
                vk_store(out + (size_t)(c * bits / 32) * 4, held);
                held = at + bits > 32 ? value >> (32 - at) : 0;
            }
        }
    }
}

VK_ONE_SHARE void pack_10(uint8_t *out, const vk_poly *in) {
    pack_even_width(out, in->coeff, 10);
}

void vk_pack(uint8_t *out, const vk_poly *in, unsigned bits) {
    if (bits == 10) {
        VK_ISOLATED(pack_10(out, in));
    } else if (bits == 12 && (uintptr_t)out % 4 == 0) {
        VK_FLOW(VK_POLY_WORDS, .from = in, .function = VK_FLOW_PACK_12, .to = out);
    } else {
        vk_portable_pack(out, in, bits);
    }
}

#endif
