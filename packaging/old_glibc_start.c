/*
 * Lets a program that is linked on glibc 2.34 or later start on an older one: link it with this file and
 * -Wl,--wrap=__libc_start_main. An older glibc then runs none of the program's own constructors, so it must have none.
 */
#include "../native-bridge/src/main/c/glibc_versions.h"

#ifdef FIRST_GLIBC
__asm__(".symver libc_start_main, __libc_start_main@" FIRST_GLIBC);
#else
#define libc_start_main __real___libc_start_main
#endif

typedef int Start(void *main, int argc, char **argv, void *init, void *fini, void *rtld_fini, void *stack_end);
Start libc_start_main, __wrap___libc_start_main;

int __wrap___libc_start_main(void *main, int argc, char **argv, void *init, void *fini, void *rtld_fini,
                             void *stack_end) {
    return libc_start_main(main, argc, argv, init, fini, rtld_fini, stack_end);
}
