// Calls with extra arguments, and overflows a buffer to see the stack protector notice.
#include <signal.h>
#include <unistd.h>

long total(int count, ...);
char protected(long len);

static void noticed(int signal) { _exit(0); }

int main(void) {
    if (total(2, 40L, 2.5) != 42) return 1;
    signal(SIGABRT, noticed);
    close(STDERR_FILENO);
    protected(17);
    return 2;
}
