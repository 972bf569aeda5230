/* A shared library in memory, named by its dlopen handle. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct address_range {
    uintptr_t start;
    uintptr_t end;
};

struct import {
    const char *name;
    void *function;
};

struct address_range elf_address_range(void *library);

/* Makes this library, and no other, call these functions. The list ends with a NULL name. */
bool elf_redirect_imports(void *library, const struct import *replacements);
