#include "fritzmann/simplified_add.h"

#include "common/adders.h"
#include "common/residues.h"

void vr_lift(vr_scope scope, vk_plane *x, uint32_t q) {
    const unsigned k = vr_width(q);
    vk_plane *addend = vr_take(scope, k);
    vr_spread(scope, addend, x, k, q, k);
    vr_drop_top_bit(scope, x, k);
    vr_add(scope, x, addend, k);
    vk_release(scope.work, addend);
}

void vr_add_simplified(vr_scope scope, vk_plane *y, const vk_plane *x, uint32_t q) {
    vr_add(scope, y, x, vr_width(q) + 1);
    vr_lift(scope, y, q);
}
