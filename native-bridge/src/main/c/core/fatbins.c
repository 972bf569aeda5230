/*
 * Notes the device code that a program registers. That happens in static constructors, under the loader's lock and
 * tens of thousands of times, so it must not start the JVM or look inside anything. Nothing here is ever freed or
 * moved, so readers need no lock. If memory runs out, a symbol is left unknown and using it fails.
 * org.mocknccl.bridge.core.NativeRegistrations reads these structs.
 */
#include "core.h"

#include <pthread.h>
#include <stdlib.h>

enum { SYMBOLS_PER_CHUNK = 512 };

struct managed_variable {
    void **host_pointer;
    struct managed_variable *older;
};

/* Its address is the program's handle. */
struct fatbin {
    /* NULL once it is unregistered: its library may be gone, and the names with it. */
    const void *_Atomic wrapper;
    struct fatbin *older;
    struct managed_variable *managed;
};

struct device_symbol {
    const void *host_address;
    const char *device_name;
    const struct fatbin *fatbin;
    /* 0 for a kernel. */
    size_t variable_bytes;
};

struct chunk {
    struct chunk *older;
    atomic_int count;
    struct device_symbol symbols[SYMBOLS_PER_CHUNK];
};

static struct fatbin *_Atomic newest_fatbin;
static struct chunk *_Atomic newest;
static pthread_mutex_t append_lock = PTHREAD_MUTEX_INITIALIZER;

static void append(struct device_symbol symbol) {
    pthread_mutex_lock(&append_lock);
    struct chunk *chunk = newest;
    if (!chunk || chunk->count == SYMBOLS_PER_CHUNK) {
        chunk = calloc(1, sizeof *chunk);
        if (chunk) {
            chunk->older = newest;
            newest = chunk;
        }
    }
    if (chunk && symbol.fatbin) {
        chunk->symbols[chunk->count] = symbol;
        chunk->count++;
    }
    pthread_mutex_unlock(&append_lock);
}

/* The kernel or variable that this host address stands for, or NULL. It searches them all, so keep the answer. */
VISIBLE const struct device_symbol *mocknccl_find_device_symbol(const void *host_address) {
    for (const struct chunk *chunk = newest; chunk; chunk = chunk->older) {
        for (int i = chunk->count - 1; i >= 0; i--) {
            if (chunk->symbols[i].host_address == host_address && chunk->symbols[i].fatbin->wrapper) {
                return &chunk->symbols[i];
            }
        }
    }
    return NULL;
}

VISIBLE const struct fatbin *mocknccl_newest_fatbin(void) {
    return newest_fatbin;
}

void **mocknccl___cudaRegisterFatBinary(void *wrapper) {
    struct fatbin *fatbin = calloc(1, sizeof *fatbin);
    if (fatbin) {
        fatbin->wrapper = wrapper;
        fatbin->older = newest_fatbin;
        while (!atomic_compare_exchange_weak(&newest_fatbin, &fatbin->older, fatbin)) {
        }
    }
    return (void **)fatbin;
}

/* Each symbol counts from the moment that it is noted, so there is nothing to finish. */
void mocknccl___cudaRegisterFatBinaryEnd(void **handle) {
    (void)handle;
}

void mocknccl___cudaUnregisterFatBinary(void **handle) {
    if (handle) {
        ((struct fatbin *)handle)->wrapper = NULL;
    }
}

/* The compiler passes the same value for each of the other parameters every time, or one that the PTX repeats. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

void mocknccl___cudaRegisterFunction(void **handle, const char *host_function, char *device_function,
                                     const char *device_name, int thread_limit, uint3 *thread_id, uint3 *block_id,
                                     dim3 *block, dim3 *grid, int *warp_size) {
    append((struct device_symbol){host_function, device_name, (struct fatbin *)handle, 0});
}

void mocknccl___cudaRegisterVar(void **handle, char *host_variable, char *device_address, const char *device_name,
                                int external, size_t bytes, int constant, int global) {
    append((struct device_symbol){host_variable, device_name, (struct fatbin *)handle, bytes});
}

void mocknccl___cudaRegisterManagedVar(void **handle, void **host_pointer, char *device_address,
                                       const char *device_name, int external, size_t bytes, int constant, int global) {
    struct fatbin *fatbin = (struct fatbin *)handle;
    struct managed_variable *variable = fatbin ? malloc(sizeof *variable) : NULL;
    if (variable) {
        append((struct device_symbol){host_pointer, device_name, fatbin, bytes});
        *variable = (struct managed_variable){host_pointer, fatbin->managed};
        fatbin->managed = variable;
    }
}
