#define _GNU_SOURCE
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

int device(char);
#define AT(address) (*(volatile int *)(address))

/* No program may map page zero, so the fault tells where the last store went. */
static void judge(int signal, siginfo_t *info, void *context) {
  _exit(info->si_addr != (void *)2044 || AT(0x3ffffff4) != 0x12345678 || AT(0x3ffffff8) != 0);
}

int main(void) {
  void *pages = (void *)0x3fff0000;
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (mmap(pages, 0x20000, PROT_READ | PROT_WRITE, flags, -1, 0) != pages) return 2;
  AT(0x40000020) = 0x12345678, AT(0x40000024) = -1;
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = judge, .sa_flags = SA_SIGINFO}, 0);
  device(1);
  return 3;
}
