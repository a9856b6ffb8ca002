/* The public matrix and the secret noise. */
#include "hash/sponge.h"
#include "kernels/memory.h"
#include "kernels/ntt.h"
#include "kernels/public_polys.inc"
#include "schemes/mlkem/mlkem.h"

void vk_mlkem_matrix_row(vk_work *work, vk_poly *row, const uint8_t *rho, size_t rank, size_t i,
                         bool transposed) {
    vk_sampler *scratch = VK_TAKE(work, vk_sampler, 1);
    vk_leave(work);
    for (size_t j = 0; j < rank; j++) {
        const uint8_t position[2] = {(uint8_t)(transposed ? i : j), (uint8_t)(transposed ? j : i)};
        const uint16_t *end = row[j].coeff + VK_N;
        vk_sponge sponge;
        vk_sponge_open(&sponge, work, VK_SHAKE128);
        vk_absorb(&sponge, rho, VK_MLKEM_RHO_BYTES);
        vk_absorb(&sponge, position, sizeof position);
        for (uint16_t *next = row[j].coeff; next < end;) {
            vk_squeeze(&sponge, (uint8_t *)scratch->block, sizeof scratch->block);
            next = vk_keep_residues(next, end, scratch);
        }
        vk_sponge_close(&sponge);
    }
    vk_release(work, scratch);
    vk_enter(work);
}

void vk_mlkem_noise(vk_work *work, vk_noise *out, const vk_plane *seed, size_t nonce,
                    unsigned eta) {
    vk_stream *stream = VK_TAKE(work, vk_stream, 1);
    vk_sponge sponge;
    vk_sponge_open_masked(&sponge, work, VK_SHAKE256);
    VK_SURELY(work, vk_absorb_plane(&sponge, seed));
    vk_absorb_nonce(&sponge, (uint16_t)nonce, 1);
    vk_squeeze_stream(&sponge, stream, vk_packed_size(2 * eta));
    vk_sponge_close(&sponge);
    vk_expect_streamed(work, stream);
    vk_binomial(work, out, stream, eta);
    vk_release(work, stream);
}

void vk_mlkem_noise_ntt(vk_work *work, vk_shared_poly *out, const vk_plane *seed, size_t nonce,
                        unsigned eta) {
    const uint32_t start = vk_progress(work);
    vk_noise *noise = VK_TAKE(work, vk_noise, 1);
    vk_mlkem_noise(work, noise, seed, nonce, eta);
    vk_noise_to_poly(work, out, noise, VK_MLKEM_Q);
    vk_release(work, noise);
    vk_expect_sampled(work, out, start);
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_ntt3329(&out->share[i]);
        vk_pause(work);
    }
}
