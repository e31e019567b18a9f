/* Calls reprice on ROWS rows if the argument is 1, and on none if it is 0. Both runs then execute
 * the same instructions outside that function, so their counts differ by those of its loop. */
#include <stddef.h>

int reprice(const int *quantity, int *price, size_t rows);

static int quantity[ROWS], price[ROWS], wanted[ROWS];

int main(int argc, char **argv) {
  int is_real = argv[1][0] - '0', sum = 0;
  for (unsigned row = 0; row < ROWS; row++) {
    quantity[row] = row * 7 % 23;
    wanted[row] = price[row] = row * 389 % 1500;
    if (quantity[row] > 10) sum += wanted[row] = (price[row] > 1000 ? 1000 : price[row]) + 5;
  }
  volatile int wrong = reprice(quantity, price, ROWS * is_real) ^ sum;
  for (unsigned row = 0; row < ROWS; row++) wrong |= price[row] ^ wanted[row];
  return (wrong != 0) & is_real;
}
