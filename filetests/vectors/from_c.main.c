#include <arm_neon.h>

int32x4_t last(int32x4_t, int16x4_t, _Float16, float32x2_t, int8x16_t, float64x2_t, int64x1_t,
               int8x8_t, int16x4_t, _Float16, float32x2_t, int32x4_t);
int16x4_t call_back(int16x4_t, _Float16);
_Float16 halve(_Float16);

int16x4_t scale(_Float16 by, int16x4_t x) { return x * (short)by; }

int main(void) {
  int32x4_t sum = last((int32x4_t){1, 2, 3, 4}, (int16x4_t){10, 20, 30, 40}, 1000,
                       (float32x2_t){1e4, 2e4}, (int8x16_t){0}, (float64x2_t){0}, (int64x1_t){0},
                       (int8x8_t){0}, (int16x4_t){100, 200, 300, 400}, 2000,
                       (float32x2_t){3e4, 4e4}, (int32x4_t){100000, 200000, 300000, 400000});
  for (int i = 0; i < 4; i++)
    if (sum[i] != 3000 + 110111 * (i + 1)) return 1;
  int16x4_t scaled = call_back((int16x4_t){1, -2, 3, 4}, 3);
  if (scaled[1] != -6 || scaled[3] != 12) return 2;
  return halve(5) == (_Float16)2.5 ? 0 : 3;
}
