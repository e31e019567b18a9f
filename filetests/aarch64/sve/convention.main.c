#pragma GCC target("+sve")
#include <arm_sve.h>
#include <assert.h>
#include <string.h>

#define ALL svptrue_b8()
#define SAME(a, b) (!svptest_any(ALL, svcmpne(ALL, a, b)))
#define SAME_MASK(a, b) (!svptest_any(ALL, sveor_z(ALL, a, b)))
#define MANY svint32_t a, svint32_t b, svint32_t c, svint32_t d, svint32_t e, svint32_t f, \
    svint32_t g, svint32_t h, svint32_t i, svbool_t p, svbool_t q, svbool_t r, svbool_t s, svbool_t t

// C has no type for a vector and a predicate together, so each function is declared for each result.
svint32_t choose(svbool_t, double, svint32_t, long, svint32_t);
svbool_t choose_mask(svbool_t, double, svint32_t, long, svint32_t) __asm__("choose");
svint32_t across_call(svint32_t, svbool_t);
svbool_t across_call_mask(svint32_t, svbool_t) __asm__("across_call");
svint32_t relay(MANY);
void ends_in_call(svint32_t);
svint64_t crowded(svint64_t);
int keeps_in_registers(int);

svint32_t many(MANY) {
    assert(SAME(a, svindex_s32(9, 1)) && SAME(h, svindex_s32(8, 1)) && SAME(i, svindex_s32(1, 1)));
    assert(SAME_MASK(p, svwhilelt_b8(0, 5)) && SAME_MASK(s, svwhilelt_b8(0, 4)));
    assert(SAME_MASK(t, svwhilelt_b8(0, 1)));
    return b;
}

// `spoil` changes all that an ordinary function may. `watch(f, before, after)` loads z8 to z23 and
// p4 to p15 from `before`, calls `f`, and stores them in `after`.
__asm__(".arch armv8-a+sve\n"
        ".macro each op, at\n"
        ".irp n,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23\n \\op z\\n, [\\at, #\\n, mul vl]\n.endr\n"
        ".irp n,4,5,6,7,8,9,10,11,12,13,14,15\n \\op p\\n, [\\at, #\\n, mul vl]\n.endr\n"
        ".endm\n"
        ".text\n.global spoil\nspoil:\n"
        ".irp n,8,9,10,11,12,13,14,15\n fmov d\\n, d\\n\n.endr\n"
        ".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n mov z\\n\\().b, #77\n.endr\n"
        ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n ptrue p\\n\\().h\n.endr\n ret\n"
        "watch:\n stp x2, x30, [sp, #-80]!\n stp d8, d9, [sp, #16]\n stp d10, d11, [sp, #32]\n"
        " stp d12, d13, [sp, #48]\n stp d14, d15, [sp, #64]\n"
        " each ldr, x1\n blr x0\n ldr x2, [sp]\n each str, x2\n"
        " ldp d8, d9, [sp, #16]\n ldp d10, d11, [sp, #32]\n ldp d12, d13, [sp, #48]\n"
        " ldp d14, d15, [sp, #64]\n ldp x2, x30, [sp], #80\n ret\n");
void watch(void *function, void *before, void *after);

static void check_kept(void *function) {
    static unsigned char before[24 * 256], after[24 * 256];
    for (unsigned i = 0; i < sizeof before; i++) before[i] = i * 131 + i / 256;
    memcpy(after, before, sizeof before);
    watch(function, before, after);
    assert(memcmp(before, after, sizeof before) == 0);
}

int main(void) {
    svbool_t some = svwhilelt_b8(0, 11);
    svint32_t x = svindex_s32(100, 3), y = svindex_s32(1, 1);
    assert(SAME(choose(some, 5.0, x, 20, y), svindex_s32(124, 2)));
    assert(SAME_MASK(choose_mask(some, 5.0, x, 20, y), svnot_z(ALL, some)));
    assert(SAME(across_call(x, some), svindex_s32(-100, -3)));
    assert(SAME_MASK(across_call_mask(x, some), some));

#define V(n) svindex_s32(n, 1)
#define P(n) svwhilelt_b8(0, n)
    svint32_t relayed = relay(V(1), V(2), V(3), V(4), V(5), V(6), V(7), V(8), V(9), P(1), P(2), P(3), P(4), P(5));
    assert(SAME(relayed, svindex_s32(11, 2)));

    long lanes = 32 * svcntd();
    assert(SAME(crowded(svdup_s64(3)), svdup_s64(3 * lanes + lanes * (lanes - 1) / 2)));
    assert(keeps_in_registers(41) == 0);

    check_kept(choose);
    check_kept(across_call);
    check_kept(ends_in_call);
    check_kept(crowded);
    return 0;
}
