#include "bronchain_cassiers/modular.h"

#include "bronchain_cassiers/ios_refresh.h"
#include "common/adders.h"
#include "common/last_share.h"
#include "common/residues.h"
#include "fritzmann/simplified_add.h"
#include "gadgets/adder.h"

void vr_add_modulo(vr_scope scope, vk_plane *y, const vk_plane *x, uint32_t q) {
    const unsigned bits = vr_width(q) + 1;
    vr_add(scope, y, x, bits);
    vr_add_constant(scope, y, 0 - q, bits);
    vr_lift(scope, y, q);
}

/* NOLINTNEXTLINE(misc-no-recursion): the scope halves, so the depth is at most 5 */
void vr_a2b_modulo(vr_scope scope, vk_plane *x, uint32_t q) {
    if (scope.end - scope.first < 2) {
        return;
    }
    const unsigned bits = vr_width(q) + 1;
    vr_a2b_modulo(vr_lower_half(scope), x, q);
    vr_a2b_modulo(vr_upper_half(scope), x, q);
    vr_add_constant(vr_lower_half(scope), x, 0 - q, bits);
    vr_add_halves(scope, x, bits);
    vr_lift(scope, x, q);
}

void vr_b2a_modulo(vk_work *work, vk_shared_poly *out, const vk_plane *x, uint32_t q) {
    const vr_scope scope = vr_all_shares(work, VR_SLICED);
    vk_plane *last = vr_take_negated_shares(scope, out, q, 0);
    vr_a2b_modulo(scope, last, q);
    vr_add_modulo(scope, last, x, q);
    vr_refresh_ios(work, last, vr_width(q));
    vr_unmask_last_share(scope, out, last, vr_width(q));
    vk_release(work, last);
}

void vr_b2a_binary(vk_work *work, vk_shared_poly *out, const vk_plane *x, unsigned bits) {
    const vr_scope scope = vr_all_shares(work, VR_SLICED);
    vk_plane *last = vr_take_negated_shares(scope, out, 1U << bits, 0);
    vk_a2b(work, last, bits);
    vk_add(work, last, x, bits);
    vr_refresh_ios(work, last, bits);
    vr_unmask_last_share(scope, out, last, bits);
    vk_release(work, last);
}
