/*
 * libmocknccl-clock.so shows the compensated clock to the program's own timers. It starts nothing and needs no other
 * library of ours. Until the core attaches, and always for the JVM, each function passes straight through to libc.
 */
#pragma once

#include "clock_source.h"

#include <stdatomic.h>
#include <stddef.h>

/* The clock that the code at this address should see; NULL for the real one. */
const struct clock_source *source_for(const void *caller);
#define CALLERS_SOURCE source_for(__builtin_return_address(0))

void *find_next(const char *name);

/*
 * NEXT(name) is the function that we hide. A constructor looks it up, since a signal handler may not; a library whose
 * constructor runs before ours has it looked up on the spot.
 */
#define HIDES(name)                                                                                                    \
    static void *next_##name(void) {                                                                                   \
        static void *_Atomic next;                                                                                     \
        return next ? next : (next = find_next(#name));                                                                \
    }                                                                                                                  \
    __attribute__((constructor)) static void find_##name(void) {                                                       \
        next_##name();                                                                                                 \
    }
#define NEXT(name) ((__typeof__(name) *)next_##name())
