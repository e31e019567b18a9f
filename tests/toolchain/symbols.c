// Drives symbols.clif.

#include <assert.h>
#include <pthread.h>
#include <stdint.h>

typedef long Function(long);
Function exported_square, calls;
void addresses(void **);
long *thread_address(void);
__int128 quotient(__int128, __int128);

long c_table[4];
__thread long c_thread_local;

long c_negate(long x) { return -x; }

static void *check_thread_local(void *other) {
    assert(thread_address() == &c_thread_local && other != &c_thread_local);
    return 0;
}

int main(void) {
    assert(calls(-3) == -33);
    assert(quotient((__int128)-6 << 80, (__int128)3 << 10) == (__int128)-2 << 70);

    void *found[9];
    addresses(found);
    assert(found[0] == c_table && found[1] == c_table + 2 && found[2] == c_table);
    assert((intptr_t)found[3] == 22);
    assert(found[4] == found[5] && ((Function *)found[4])(21) == 42);
    assert(found[6] == exported_square && found[7] == exported_square && found[8] == c_negate);

    pthread_t thread;
    check_thread_local(0);
    assert(!pthread_create(&thread, 0, check_thread_local, &c_thread_local));
    assert(!pthread_join(thread, 0));
}
