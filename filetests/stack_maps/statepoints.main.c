#include "cases/stackmap.h"

u64 relocate(u64, int32_t);

int main(void) {
  u64 address = sm_mix(0);
  sm_init();
  /* The convention, the flags and the number of deopt values; those values; a base and its field. */
  sm_site(9), sm_kind(SM_CONST, 64, 0), sm_kind(SM_CONST, 64, 0), sm_kind(SM_CONST, 64, 2);
  sm_val(32, -77777), sm_kind(SM_CONST, 17, -1);
  sm_kind(SM_INDIRECT, 64, address), sm_kind(SM_INDIRECT, 64, address + 24);
  sm_trap(9);
  SM_EQ(relocate(address, -77777), address + 24 + (uint32_t)address);
  sm_hits(9, 1);
  return sm_failed;
}
