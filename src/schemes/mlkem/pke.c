/* Key generation, encryption and decryption. */
#include "gadgets/arithmetic.h"
#include "gadgets/boolean.h"
#include "gadgets/compress.h"
#include "kernels/bytes.h"
#include "kernels/checking.h"
#include "kernels/modular.h"
#include "kernels/ntt.h"
#include "kernels/packing.h"
#include "kernels/public_polys.inc"
#include "schemes/mlkem/mlkem.h"

const vk_mlkem_parameters vk_mlkem_512 = {.eta1 = 3, .du = 10};
const vk_mlkem_parameters vk_mlkem_768 = {.eta1 = 2, .du = 10};
const vk_mlkem_parameters vk_mlkem_1024 = {.eta1 = 2, .du = 11};

static const vk_modulus modulus = VK_MODULUS(VK_MLKEM_Q);

/* out = row . vector, in the NTT domain. */
static void inner_product(vk_work *work, vk_shared_poly *out, const vk_poly *row,
                          const vk_shared_poly *vector, size_t rank) {
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_pause(work);
        vk_dot3329(&out->share[i], row, vector, i, rank);
    }
}

static void transform_back(vk_work *work, vk_shared_poly *x) {
    for (size_t i = 0; i < VK_SHARES; i++) {
        vk_pause(work);
        vk_intt3329(&x->share[i]);
    }
}

/* Checks that the nonces from 0 to count - 1 were each used once. */
static void expect_nonces(vk_work *work, size_t count) {
    vk_expect_nonces(work, (uint32_t)(count * (count + 1) / 2));
}

bool vk_mlkem_accepts(vk_work *work, const veilkem_scheme *scheme, const uint8_t *public_key) {
    vk_poly *t = VK_TAKE(work, vk_poly, 1);
    bool in_range = true;
    vk_leave(work);
    for (size_t j = 0; j < scheme->rank; j++) {
        vk_unpack(t, public_key + j * VK_MLKEM_POLY_BYTES, VK_MLKEM_BITS);
        in_range &= vk_all_below(t, VK_MLKEM_Q);
    }
    vk_release(work, t);
    vk_enter(work);
    return in_range;
}

void vk_mlkem_key_pair(vk_work *work, const veilkem_scheme *scheme, vk_shared_poly *vector,
                       uint8_t *public_key, const vk_plane *sigma) {
    const vk_mlkem_parameters *parameters = scheme->parameters;
    const size_t rank = scheme->rank;
    for (size_t j = 0; j < rank; j++) {
        vk_mlkem_noise_ntt(work, &vector[j], sigma, j, parameters->eta1);
    }
    for (size_t j = 0; j < rank; j++) {
        vk_shared_poly *t = VK_TAKE(work, vk_shared_poly, 1);
        vk_mlkem_noise_ntt(work, t, sigma, rank + j, parameters->eta1);
        vk_shared_poly *product = VK_TAKE(work, vk_shared_poly, 1);
        vk_poly *row = VK_TAKE(work, vk_poly, rank);
        vk_mlkem_matrix_row(work, row, public_key + rank * VK_MLKEM_POLY_BYTES, rank, j, false);
        for (size_t i = 0; i < VK_SHARES; i++) {
            vk_dot3329(&product->share[i], row, vector, i, rank);
            vk_pause(work);
        }
        vk_expect_written_poly(work, t);
        vk_poly_add(t, product, VK_MLKEM_Q);
        vk_poly_unmask(work, public_key + j * VK_MLKEM_POLY_BYTES, t, VK_MLKEM_BITS, VK_MLKEM_Q);
#ifdef VK_ADDS_IN_PLACE
        /* That has wiped t's first share, unless it was given the product, which has no noise. */
        vk_expect(work, vk_all_equal(t->share[0].word, VK_PLANE_WORDS));
#endif
        vk_release(work, t);
    }
    expect_nonces(work, 2 * (size_t)scheme->rank);
}

void vk_mlkem_generate(vk_work *work, const veilkem_scheme *scheme, vk_shared_poly *vector,
                       uint8_t *public_key, const vk_plane *seed, bool with_rank) {
    vk_plane *rho = VK_TAKE(work, vk_plane, 2);
    const vk_plane *sigma = rho + 1;
#ifdef __clang__
    /* Clang computes this address once for all uses below, so a stale one would pass their checks.
     * sigma is the last block in the workspace, which a stale address is not. */
    sigma = vk_pinned(sigma);
    vk_expect(work, (const uint8_t *)(sigma + 1) == work->space.next);
#endif
    vk_hash_plane(work, VK_SHA3_512, rho, 2, seed, &scheme->rank, with_rank ? 1 : 0);
    uint32_t of_sigma;
    vk_witness(&of_sigma, sigma);
    vk_expect_written(work, sigma);
    vk_unmask(work, public_key + scheme->public_key_size - VK_MLKEM_RHO_BYTES, rho);
    vk_plane_wipe(rho); /* it is public, and a fault could put it in the place of sigma */
    vk_await_hash(work, sigma);
    vk_mlkem_key_pair(work, scheme, vector, public_key, sigma);
    vk_expect_witness(work, sigma, &of_sigma);
    vk_release(work, rho);
}

/* Hands Compress(x + addend) to the sink, as the ciphertext's bytes from at on. */
static void emit(vk_work *work, const vk_sink *sink, size_t at, vk_shared_poly *x,
                 const vk_addend *addend, unsigned bits) {
    if (sink->out == NULL) {
        vk_poly *values = VK_TAKE(work, vk_poly, 1);
        vk_unpack(values, sink->expected + at, bits);
        vk_compare(work, vk_sink_verdict(sink, at), x, addend, values, bits, &modulus);
        vk_release(work, values);
    } else {
        vk_plane *compressed = VK_TAKE(work, vk_plane, bits);
        vk_compress(work, compressed, x, addend, bits, &modulus);
        if (addend->message != NULL) { /* A fault there could leave the message bare. */
            vk_plane *again = VK_TAKE(work, vk_plane, bits);
            vk_compress(work, again, x, addend, bits, &modulus);
            vk_expect_same(work, compressed, again, bits);
            vk_release(work, again);
        }
        vk_unmask_packed(work, sink->out + at, compressed, bits);
        vk_release(work, compressed);
    }
}

void vk_mlkem_expand(vk_work *work, const veilkem_scheme *scheme, void *matrix,
                     const uint8_t *public_key) {
    const size_t rank = scheme->rank;
    for (size_t j = 0; j < rank; j++) {
        vk_mlkem_matrix_row(work, (vk_poly *)matrix + j * rank,
                            public_key + rank * VK_MLKEM_POLY_BYTES, rank, j, true);
    }
}

/* The row that gives polynomial j of the ciphertext: one of the transpose for u, and t for v. It is
 * made in room, unless the key has it ready. */
static const vk_poly *find_row(vk_work *work, vk_poly *room, const vk_public_key *key, size_t rank,
                               size_t j) {
    if (j == rank) {
        vk_leave(work);
        for (size_t k = 0; k < rank; k++) {
            vk_unpack(&room[k], key->bytes + k * VK_MLKEM_POLY_BYTES, VK_MLKEM_BITS);
        }
        vk_enter(work);
    } else if (key->matrix == NULL) {
        vk_mlkem_matrix_row(work, room, key->bytes + rank * VK_MLKEM_POLY_BYTES, rank, j, true);
    } else {
        return (const vk_poly *)key->matrix + j * rank;
    }
    return room;
}

void vk_mlkem_encrypt(vk_work *work, const veilkem_scheme *scheme, const vk_sink *sink,
                      const vk_public_key *key, const vk_plane *message, const vk_plane *coins) {
    const vk_mlkem_parameters *parameters = scheme->parameters;
    const size_t rank = scheme->rank;
    vk_shared_poly *y = VK_TAKE(work, vk_shared_poly, rank);
    for (size_t j = 0; j < rank; j++) {
        vk_mlkem_noise_ntt(work, &y[j], coins, j, parameters->eta1);
    }

    for (size_t j = 0; j <= rank; j++) {
        const bool is_v = j == rank;
        vk_shared_poly *product = VK_TAKE(work, vk_shared_poly, 1);
        vk_poly *room = VK_TAKE(work, vk_poly, rank);
        const vk_workspace outer = vk_workspace_lend(&work->space, product, sizeof *product);
        const vk_poly *row = find_row(work, room, key, rank, j);
        work->space = outer;
        inner_product(work, product, row, y, rank);
        transform_back(work, product);
        vk_release(work, room);

        vk_noise *noise = VK_TAKE(work, vk_noise, 1);
        const vk_addend addend = {noise, is_v ? message : NULL};
        vk_mlkem_noise(work, noise, coins, rank + j, VK_MLKEM_ETA2);
        emit(work, sink, j * vk_packed_size(parameters->du), product, &addend,
             is_v ? scheme->message_bits : parameters->du);
        vk_release(work, product);
    }
    expect_nonces(work, 2 * (size_t)scheme->rank + 1);
    vk_release(work, y);
}

void vk_mlkem_decrypt(vk_work *work, const veilkem_scheme *scheme, vk_plane *message,
                      const vk_shared_poly *vector, const uint8_t *ciphertext) {
    const vk_mlkem_parameters *parameters = scheme->parameters;
    const size_t rank = scheme->rank;
    vk_shared_poly *w = VK_TAKE(work, vk_shared_poly, 1);
    vk_poly *u = VK_TAKE(work, vk_poly, rank);
    vk_leave(work);
    for (size_t j = 0; j < rank; j++) {
        vk_decompress(&u[j], ciphertext + j * vk_packed_size(parameters->du), parameters->du);
        vk_ntt3329(&u[j]);
    }
    vk_enter(work);
    inner_product(work, w, u, vector, rank);
    /* A chosen u can make most of each share zero, and one trace of the inverse transform would
     * then give the rest away (Hamburg et al.). Masks fill the shares. */
    vk_poly_fill(work, w, VK_MLKEM_Q);
    transform_back(work, w);

    /* s . u - v is the negative of the standard's w, and compresses to the same bits. */
    vk_poly *v = u;
    vk_leave(work);
    vk_decompress(v, ciphertext + rank * vk_packed_size(parameters->du), scheme->message_bits);
    vk_enter(work);
    vk_mod_sub(&w->share[0], v, VK_MLKEM_Q);
    vk_release(work, u);
    vk_compress(work, message, w, NULL, 1, &modulus);
    vk_release(work, w);
}
