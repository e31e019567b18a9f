/* Calls `f` with each word of standard input, on a stack of STACK bytes, and prints the results.
 *
 * `driver OFFSET BYTES` first patches a trap into `f` at OFFSET, as a runtime would at a stack map.
 * When that is reached it prints the 32 integer registers by their DWARF numbers, then the stack
 * pointer, and then BYTES of the stack. */

#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

typedef unsigned long word;

word f(word);

static word stack_words;

static void print(const word *words, word count) {
    for (word i = 0; i < count; i++) printf("%lx\n", words[i]);
}

static void on_trap(int signal, siginfo_t *info, void *context) {
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    word registers[32] = {0};
#ifdef __x86_64__
    static const int order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                                REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    for (int i = 0; i < 16; i++) registers[i] = machine->gregs[order[i]];
    word sp = registers[7];
#elif defined __aarch64__
    memcpy(registers, machine->regs, sizeof machine->regs);
    word sp = registers[31] = machine->sp;
#else
    memcpy(registers + 1, machine->__gregs + 1, 31 * sizeof(word));
    word sp = registers[2];
#endif
    print(registers, 32);
    print(&sp, 1);
    print((word *)sp, stack_words);
    exit(0);
}

static void patch_in_a_trap(char *site) {
    word page = (word)site & -getpagesize();
    if (mprotect((void *)page, (word)site + 4 - page, PROT_READ | PROT_WRITE | PROT_EXEC)) exit(2);
#ifdef __x86_64__
    memcpy(site, "\x0f\x0b", 2);
#else
    memset(site, 0, 4);
#endif
    __builtin___clear_cache(site, site + 4);
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
}

static void *call_with_each(void *unused) {
    for (word input; fread(&input, sizeof input, 1, stdin) == 1;) printf("%lx\n", f(input));
    return NULL;
}

int main(int argc, char **argv) {
    if (argc == 3) {
        patch_in_a_trap((char *)f + atol(argv[1]));
        stack_words = atol(argv[2]) / sizeof(word);
    }
    pthread_t thread;
    pthread_attr_t attributes;
    return pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, STACK) ||
           pthread_create(&thread, &attributes, call_with_each, NULL) || pthread_join(thread, NULL);
}
