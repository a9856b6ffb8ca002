#include "bronchain_cassiers/barthe.h"

#include "common/adders.h"
#include "common/last_share.h"
#include "common/residues.h"

/* x becomes zero where bit `bits` of difference is not `wanted`. That bit is refreshed first. */
static void keep_where(vr_scope scope, vk_plane *x, const vk_plane *difference, unsigned bits,
                       uint32_t wanted) {
    vk_plane *sign = vr_take(scope, 1);
    vk_plane *kept = vr_take(scope, bits);
    vr_extract(scope, sign, difference, bits, 1);
    vr_refresh(scope, sign, 1);
    if (!wanted) {
        vr_xor_constant(scope, sign, 1, 1);
    }
    vr_spread(scope, kept, sign, 0, UINT32_MAX, bits);
    vr_and(scope, x, x, kept, bits);
    vk_release(scope.work, sign);
}

void vr_add_modulo_mux(vr_scope scope, vk_plane *y, const vk_plane *x, uint32_t q) {
    const unsigned k = vr_width(q);
    vk_plane *difference = vr_take(scope, k + 1);
    vr_add(scope, y, x, k + 1);
    vr_copy(scope, difference, y, k + 1);
    vr_add_constant(scope, difference, 0 - q, k + 1);
    keep_where(scope, y, difference, k, 1);
    keep_where(scope, difference, difference, k, 0);
    vr_xor(scope, y, difference, k);
    vr_drop_top_bit(scope, y, k);
    vk_release(scope.work, difference);
}

void vr_add_modulo_binary(vr_scope scope, vk_plane *y, const vk_plane *x, uint32_t q) {
    vr_add(scope, y, x, vr_width(q));
}

/* NOLINTNEXTLINE(misc-no-recursion): the scope halves, so the depth is at most 5 */
void vr_a2b_refreshing(vr_scope scope, vk_plane *x, uint32_t q, vr_modular_adder add) {
    if (scope.end - scope.first < 2) {
        return;
    }
    const unsigned k = vr_width(q);
    const vr_scope upper = vr_upper_half(scope);
    vr_a2b_refreshing(vr_lower_half(scope), x, q, add);
    vr_a2b_refreshing(upper, x, q, add);

    vk_plane *addend = vr_take(scope, k + 1);
    vr_copy(upper, addend, x, k);
    vr_wipe(upper, x, k);
    vr_refresh(scope, x, k);
    vr_refresh(scope, addend, k);
    add(scope, x, addend, q);
    vk_release(scope.work, addend);
}

/* FullRefresh: as many linear refreshes as there are shares. */
static void refresh_fully(vr_scope scope, vk_plane *x, unsigned bits) {
    for (unsigned p = 0; p < vr_planes(scope, bits); p++) {
        for (size_t pass = 0; pass < VK_SHARES; pass++) {
            for (size_t i = 1; i < VK_SHARES; i++) {
                vr_mask_pair(scope.work, &x[p].share[0], &x[p].share[i]);
            }
        }
    }
}

void vr_b2a_refreshing(vr_scope scope, vk_shared_poly *out, const vk_plane *x, uint32_t q) {
    vk_plane *last = vr_take_negated_shares(scope, out, q, 0);
    vr_a2b_refreshing(scope, last, q, vr_add_modulo_mux);
    vr_add_modulo_mux(scope, last, x, q);
    refresh_fully(scope, last, vr_width(q));
    vr_unmask_last_share(scope, out, last, vr_width(q));
    vk_release(scope.work, last);
}
