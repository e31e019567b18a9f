// A frame of each kind, for eyot to compile. Each calls `walk` with every callee-saved register
// holding a value of its own. unwinding.c checks what an unwinder makes of them.

#include <stdarg.h>

long walk(void *);
extern volatile long word;
extern volatile double real;

#define TWELVE(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
#define TAKE(n) long w##n = word; double r##n = real;
#define GIVE(n) word = w##n; real = r##n;
#define BUSY(memory) { TWELVE(TAKE) walk(memory); TWELVE(GIVE) }

long bare(long n) { return walk(0) + 1; }

long plain(long n) {
    BUSY(0)
    return n;
}

long large(long n) {
    char room[300000];
    BUSY(room)
    return n;
}

long dynamic(long n) {
    for (long i = 1; i < 3; i++) {
        char room[n * i * 5000];
        BUSY(room)
    }
    return n;
}

long variadic(long n, ...) {
    va_list rest;
    va_start(rest, n);
    BUSY(&rest)
    va_end(rest);
    return n;
}

long several_returns(long n) {
    if (word == 10) return walk(0);
    BUSY(0)
    if (word == 11) return n;
    BUSY(&n)
    if (word == 12) return walk(0);
    return walk(0) + 1;
}

long over_aligned(long n) {
    _Alignas(4096) char room[100];
    BUSY(room)
    return n;
}

long over_aligned_and_dynamic(long n) {
    _Alignas(256) char room[100];
    char more[n * 77];
    walk(more);
    BUSY(room)
    return n;
}

long wide(long, long, long, long, long, long, long, long, long, long, long, long);

long stack_arguments(long n) {
    TWELVE(TAKE)
    wide(w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11);
    TWELVE(GIVE)
    return n;
}
