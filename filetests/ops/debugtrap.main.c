#define _GNU_SOURCE
#include <signal.h>
#include <ucontext.h>

char stop(char);
static volatile int stops;

/* Only x86-64 has already stepped over the breakpoint. */
static void resume(int signal, siginfo_t *info, void *context) {
  mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
  stops++;
#ifdef __aarch64__
  machine->pc += 4;
#elif defined __riscv
  int is_compressed = (*(char *)machine->__gregs[REG_PC] & 3) != 3;
  machine->__gregs[REG_PC] += is_compressed ? 2 : 4;
#endif
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = resume, .sa_flags = SA_SIGINFO}, 0);
  return stop(0) != 0 || stops != 0 || stop(7) != 7 || stops != 1;
}
