/* Moving bytes into and out of a Keccak state, which here is in the byte order of FIPS 202. */
#include "base/target.h"

#ifdef VK_TARGET_RV32_PQ

#include "kernels/bytes.h"
#include "kernels/keccak.h"
#include "targets/rv32-pq/flow.h"

/* For bytes within one word. Where there are two shares, the sponge moves those in whole lanes. So
 * these bytes are public, and may go into a command, which does not make the core wait. */
VK_INLINE void absorb_few(vk_keccak *state, size_t at, const uint8_t *in, size_t size) {
    if (VK_SHARES == 1) {
        vk_xor_bytes((uint8_t *)state + at, in, size);
        return;
    }
    uint32_t bytes = in[0];
    bytes |= size > 1 ? (uint32_t)in[1] << 8 : 0;
    bytes |= size > 2 ? (uint32_t)in[2] << 16 : 0;
    uint32_t *word = &state->word[at / 4];
    VK_FLOW(1, VK_ALWAYS(bytes << at % 4 * 8), .second = word, .function = VK_FLOW_XOR, .to = word);
}

VK_INLINE void absorb_words(uint32_t *out, const uint8_t *in, size_t words) {
    VK_FLOW(words, .from = in, .unaligned = true, .second = out, .function = VK_FLOW_XOR,
            .to = out);
}

static __attribute__((noinline)) void absorb_in_parts(vk_keccak *state, size_t at,
                                                      const uint8_t *in, size_t size) {
    while (size > 0) {
        size_t part = size < 4 - at % 4 ? size : 4 - at % 4;
        if (part < 4) {
            absorb_few(state, at, in, part);
        } else {
            part = size - size % 4;
            absorb_words(&state->word[at / 4], in, part / 4);
        }
        at += part;
        in += part;
        size -= part;
    }
}

void vk_keccak_absorb(vk_keccak *state, size_t at, const uint8_t *in, size_t size) {
    if (size - 1 < 3 && at % 4 + size <= 4) {
        absorb_few(state, at, in, size);
    } else if ((at | size) % 4 == 0 && size > 0) {
        absorb_words(&state->word[at / 4], in, size / 4);
    } else {
        absorb_in_parts(state, at, in, size);
    }
}

void vk_keccak_squeeze(uint8_t *out, const vk_keccak *state, size_t at, size_t size) {
    const uint8_t *in = (const uint8_t *)state + at;
    if (((uintptr_t)out | at | size) % 4 == 0) {
        VK_FLOW(size / 4, .from = in, .to = out);
    } else {
        vk_copy_bytes(out, in, size);
    }
}

#endif
