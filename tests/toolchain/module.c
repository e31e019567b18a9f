// Drives module.clif. Only the last destructor makes the exit status 0.

#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

typedef long Function(void);
Function calls, also_seven;
void addresses(void *);

extern const struct { char *text; Function *seven; char *value, *absent; Function *replaced; } pointers;
extern int counter[4];
extern char zeros[1 << 28];
extern const char constant_zeros[1 << 28];
extern __thread long thread_five;

struct Found {
    char *text;
    struct { int32_t text, seven; int64_t counter; } *distances;
    long *replaced_data, *kept_data, *absent, *shared, *neighbour, *thread_zero;
    int **thread_pointer;
    long *entries, *entries_end;
    Function *tools;
    int *six;
    Function *replaced;
    long *first;
};

int c_value;
long replaced_data = 100, shared[4] = {9};
long replaced(void) { return 300; }
#ifdef Shared
long preemptible(void) { return 40; }
#endif

static char notes[16];
static int passed;
void c_note(long letter) { notes[strlen(notes)] = letter; }
void c_last(void) { _exit(!passed || strcmp(notes, "abcdab")); }

static void *check_thread_locals(void *unused) {
    struct Found found;
    addresses(&found);
    assert(thread_five++ == 5 && (uintptr_t)&thread_five % 32 == 0);
    assert((*found.thread_zero)++ == 0 && *found.thread_pointer == counter);
    return unused;
}

int main(void) {
    struct Found found;
    addresses(&found);
    assert(!strcmp(pointers.text, "\"\\\xff\n") && found.text == pointers.text + 2);
    assert(pointers.seven() == 7 && also_seven == pointers.seven && found.tools == also_seven);
    assert(pointers.value + 4 == (char *)&c_value && !pointers.absent && !found.absent);

    char *distances = (char *)found.distances;
    assert(distances + found.distances->text == pointers.text + 1);
    assert(distances + 4 + found.distances->seven == (char *)also_seven);
    assert(distances + 8 + found.distances->counter == (char *)&counter[1]);

    assert(counter[0]++ == 5 && found.six == &counter[1] && *found.six == 6 && !counter[3]);
    assert((uintptr_t)counter % 64 == 0 && (uintptr_t)zeros % 4096 == 0);
    assert(!zeros[sizeof zeros - 1]++ && !constant_zeros[sizeof zeros - 1]);
    assert(found.replaced_data == &replaced_data && *found.kept_data == 2);
    assert(found.replaced == replaced && pointers.replaced == replaced);
    assert(found.shared == shared && *found.neighbour == 22);
    assert(found.entries == found.first && found.entries + 2 == found.entries_end);
    assert(found.entries[0] == 10 && found.entries[1] == 11);
#ifdef Shared
    assert(calls() == 350 && dlsym(RTLD_DEFAULT, "counter") && !dlsym(RTLD_DEFAULT, "distances"));
#else
    assert(calls() == 330);
#endif

    pthread_t thread;
    check_thread_locals(0);
    assert(!pthread_create(&thread, 0, check_thread_locals, 0) && !pthread_join(thread, 0));
    passed = 1;
    return 1;
}
