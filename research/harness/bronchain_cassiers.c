/* The gadgets of Bronchain and Cassiers, and their baselines, on 256 lanes. */
#include "gadgets/adder.h"
#include "harness/harness.h"

PARAMETER(bits);

static uint32_t expected[VK_N];
static vk_plane *x;
static vk_plane *y;

static void add_setup(uint32_t cls) {
    uint32_t addend[VK_N];
    vr_secret_values(expected, 0, cls);
    vr_secret_values(addend, 0, cls);
    x = vr_share_planes(expected, parameter_bits);
    y = vr_share_planes(addend, parameter_bits);
    for (size_t c = 0; c < VK_N; c++) {
        expected[c] += addend[c];
    }
}

static void add_run(void) {
    vk_add(&work, y, x, parameter_bits);
}

static bool add_check(void) {
    return vr_planes_hold(y, expected, parameter_bits);
}

HARNESS(bc_add, add_setup, add_run, add_check);
