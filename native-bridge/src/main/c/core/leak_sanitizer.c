/*
 * The JVM keeps pointers to its blocks in its own heaps, where LeakSanitizer does not look, and frees nothing at exit.
 * Every program built with -fsanitize=address would end in a report of leaks that are not its own.
 */
#include "leak_sanitizer.h"

#include "elf_image.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);

#define UNTRACKED(name, parameters, arguments)                                                                         \
    static void *untracked_##name parameters {                                                                         \
        __lsan_disable();                                                                                              \
        void *block = name arguments;                                                                                  \
        __lsan_enable();                                                                                               \
        return block;                                                                                                  \
    }

UNTRACKED(malloc, (size_t bytes), (bytes))
UNTRACKED(calloc, (size_t count, size_t bytes), (count, bytes))
UNTRACKED(realloc, (void *old, size_t bytes), (old, bytes))
UNTRACKED(strdup, (const char *text), (text))

bool leak_sanitizer_exempt(void *library) {
    if (!__lsan_disable) {
        return true;
    }
    const struct import replacements[] = {
        {"malloc", untracked_malloc},
        {"calloc", untracked_calloc},
        {"realloc", untracked_realloc},
        {"strdup", untracked_strdup},
        {"__strdup", untracked_strdup},
        /* The loader's own. The sanitizer's guesses at the size of thread-local blocks, and can crash on a wrong guess.
         */
        {"__tls_get_addr", dlsym(library, "__tls_get_addr")},
        {NULL, NULL},
    };
    return elf_redirect_imports(library, replacements);
}
