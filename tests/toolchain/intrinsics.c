/* Runs each function as eyot and as llc have compiled it, from the same memory, ZA and ZT0. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LENGTH = 32 };

struct state {
    uint8_t operands[16][LENGTH], results[4][LENGTH], memory[128][LENGTH];
    uint8_t za[LENGTH][LENGTH], zt0[64];
};

typedef void function(void *operands, void *results, void *memory)
    __arm_streaming __arm_inout("za", "zt0");
extern function *const ours[], *const theirs[];
extern const char *const names[];

__arm_locally_streaming __arm_new("za", "zt0") static void run(function *f, struct state *s) {
    for (register int row __asm__("w12") = 0; row < LENGTH; row++)
        __asm__ volatile("ldr za[%w0, 0], [%1]" : : "r"(row), "r"(s->za[row]) : "memory");
    __asm__ volatile("ldr zt0, [%0]" : : "r"(s->zt0) : "memory");
    f(s->operands, s->results, s->memory[64]);
    for (register int row __asm__("w12") = 0; row < LENGTH; row++)
        __asm__ volatile("str za[%w0, 0], [%1]" : : "r"(row), "r"(s->za[row]) : "memory");
    __asm__ volatile("str zt0, [%0]" : : "r"(s->zt0) : "memory");
}

int main(void) {
    static struct state before, first, second;
    uint64_t random = 1;
    int failed = 0;
    for (int n = 0; names[n]; n++) {
        int differs = 0, acts = 0;
        for (int round = 0; round < 4 || (!acts && round < 64); round++) {
            /* No float is then a NaN, whose bits would depend on the order of operands. */
            for (size_t at = 0; at < sizeof before; at += 8) {
                random = random * 6364136223846793005u + 1442695040888963407u;
                uint64_t bits = (random ^ random >> 32) & 0xfbfffbfffbfffbffu & ~0x1000100010001000u;
                memcpy((char *)&before + at, &bits, 8);
            }
            first = second = before;
            run(ours[n], &first);
            run(theirs[n], &second);
            differs |= memcmp(&first, &second, sizeof first);
            acts |= memcmp(&before, &second, sizeof first);
        }
        if (differs || !acts) printf("%s %s\n", names[n], differs ? "differs" : "does nothing");
        failed |= differs || !acts;
    }
    return failed;
}
