#include "../stack_maps/cases/stackmap.h"

typedef int64_t i64;
static int failed;
#define EQ(a, b) ((u64)(a) == (u64)(b) ? 0 : (failed = 1, fprintf(stderr, "line %d: %s\n", __LINE__, #a)))
static u64 data[64] = {0, 1, -1, 6, 7, -7, 999999999, 1000000007, INT64_MAX, INT64_MIN, INT32_MAX, 1ul << 31, UINT32_MAX};
static void fill(void) {
  for (u64 i = 13, s = 1; i < 64; i++) s = s * 6364136223846793005 + 1, data[i] = (i64)s >> i % 5 * 11;
}
/* Compares f(data, n) with h = STEP over the first n values v, for every n. */
#define LOOP(f, STEP) \
  do { \
    u64 f(u64 *, u64), h = 0; \
    for (int n = 0; n < 64; n++) { u64 v = data[n]; EQ(f(data, n), h); h = STEP; } \
  } while (0)

u64 frame(u64);

int main(void) {
  const u64 k = 0x123456789abc;
  fill();
  sm_init();
  sm_site(k), sm_kind(SM_CONSTIDX, 64, k), sm_trap(k);
  LOOP(stackmap_id, (v ^ k) * (h + k));
  sm_hits(k, 1);
  LOOP(flags, h * 3 + (v ? __builtin_clzl(v) : 64) + ((i64)v < 0 ? -v : v));
  LOOP(cases, h * 1000000007 + (v == 1000000007 ? INT64_MAX : v == INT64_MAX ? 1 : 1000000007));
  EQ(frame(5), (5 * 70001 + 0x0101010101010101) ^ 70001);
  EQ(sm_find(70001)->frame < 71000, 1); /* a dynamic frame is recorded as all ones */
  return failed | sm_failed;
}
