/*
 * Stands in for libdl or libpthread in the link, and is not shipped. The linker records which file gave each symbol
 * version, and glibc before 2.30 refuses a symbol that it finds in another.
 */
#include "glibc_versions.h"

#define STUB(name, version)                                                                                            \
    void stub_##name(void) {}                                                                                          \
    __asm__(".symver stub_" #name ", " #name "@" version);
STUBS(STUB)
