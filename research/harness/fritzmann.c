/* The gadgets of Fritzmann et al., and the decompressed comparison, on 256 lanes. */
#include "common/residues.h"
#include "fritzmann/compress.h"
#include "fritzmann/conversions.h"
#include "fritzmann/decompressed.h"
#include "fritzmann/simplified_add.h"
#include "gadgets/boolean.h"
#include "harness/operands.h"

PARAMETER(fraction);
PARAMETER(width);

static void add_setup(uint32_t cls) {
    vr_begin(parameter_adder, vr_width(parameter_q) + 1);
    vr_share_addends(parameter_q, 0 - parameter_q, cls);
}

static void add_run(void) {
    vr_add_simplified(o.scope, o.y, o.x, parameter_q);
}

HARNESS(fritzmann_add_mod, add_setup, add_run, vr_y_is_right);

#if VEILKEM_SHARES == 2

static void a2b_setup(uint32_t cls) {
    vr_share_arithmetic(parameter_adder, parameter_q, cls);
}

static void a2b_run(void) {
    vr_a2b_simplified(o.scope, o.y, o.poly, o.q);
}

static void a2b_biased_run(void) {
    vr_a2b_biased(o.scope, o.y, o.poly, o.q);
}

static void b2a_setup(uint32_t cls) {
    vr_share_boolean(parameter_adder, parameter_q, cls);
}

static void b2a_run(void) {
    vr_b2a_simplified(o.scope, o.poly, o.x, o.q);
}

static void decode_setup(uint32_t cls) {
    vr_share_for_compression(parameter_adder, parameter_q, 1, cls);
}

static void decode_run(void) {
    vr_masked_decode(o.scope, o.y, o.poly, o.q);
}

HARNESS(fritzmann_a2b_mod, a2b_setup, a2b_run, vr_y_is_right);
HARNESS(fritzmann_a2b_mod_biased, a2b_setup, a2b_biased_run, vr_y_is_right);
HARNESS(fritzmann_b2a, b2a_setup, b2a_run, vr_poly_is_right);
HARNESS(fritzmann_decode, decode_setup, decode_run, vr_y_is_right);

#endif

static void shift_setup(uint32_t cls) {
    vr_share_arithmetic(parameter_adder, 1U << parameter_width, cls);
    o.bits = parameter_bits;
    for (size_t c = 0; c < VK_N; c++) {
        o.expected[c] >>= parameter_width - o.bits;
    }
}

static void shift_run(void) {
    vr_masked_shift(o.scope, o.y, o.poly, o.bits, parameter_width);
}

static void compress_setup(uint32_t cls) {
    vr_share_for_compression(parameter_adder, parameter_q, parameter_bits, cls);
}

static void rounding_run(void) {
    vr_compress_rounding(o.scope, o.y, o.poly, o.bits, &o.modulus);
}

/* Expects what the algorithm computes from these shares, since that is not always Compress. */
static void truncating_setup(uint32_t cls) {
    compress_setup(cls);
    for (size_t c = 0; c < VK_N; c++) {
        uint64_t sum = 1U << (parameter_fraction - 1);
        for (size_t i = 0; i < VK_SHARES; i++) {
            sum += ((uint64_t)o.poly->share[i].coeff[c] << (o.bits + parameter_fraction)) / o.q;
        }
        o.expected[c] = (uint32_t)(sum >> parameter_fraction);
    }
}

static void truncating_run(void) {
    vr_compress_truncating(o.scope, o.y, o.poly, o.bits, parameter_fraction, &o.modulus);
}

static vk_poly values;

static void compare_setup(uint32_t cls) {
    vr_share_for_compression(VR_SLICED, parameter_q, parameter_bits, cls);
    for (uint32_t c = 0; c < VK_N; c++) {
        values.coeff[c] = (uint16_t)(c & vr_lowest(o.bits));
        o.expected[c] = o.expected[c] == values.coeff[c];
    }
    o.bits = 1;
    vk_plane_not(o.y);
    leak_share_words((uint32_t *)o.y, VK_PLANE_WORDS);
}

static void compare_run(void) {
    vr_compare_decompressed(&work, o.y, o.poly, &values, parameter_bits, o.q);
}

HARNESS(fritzmann_shift, shift_setup, shift_run, vr_y_is_right);
HARNESS(fritzmann_compress, truncating_setup, truncating_run, vr_y_is_right);
HARNESS(fritzmann_compress_repaired, compress_setup, rounding_run, vr_y_is_right);
HARNESS(decompressed_comparison, compare_setup, compare_run, vr_y_is_right);
