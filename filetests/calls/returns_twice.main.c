#include <setjmp.h>

long twice(jmp_buf, const long *);
void pause_here(void) {}

int main(void) {
  jmp_buf place;
  long values[80];
  for (int i = 0; i < 80; i++) values[i] = i;
  return twice(place, values) != 39 * 40 / 2;
}
