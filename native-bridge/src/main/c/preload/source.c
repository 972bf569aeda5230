#include "preload.h"

#include <dlfcn.h>
#include <sched.h>
#include <string.h>

static const struct clock_source *_Atomic attached;

void mocknccl_preload_attach(const struct clock_source *source) {
    attached = source;
}

const struct clock_source *source_for(const void *caller) {
    const struct clock_source *source = attached;
    return source && !source->is_jvm_code(caller) ? source : NULL;
}

void *find_next(const char *name) {
    /* On some architectures dlsym finds this function's first version, which has another layout of its condition. */
    void *next = strcmp(name, "pthread_cond_timedwait") == 0 ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2") : NULL;
    if (!next) {
        next = dlsym(RTLD_NEXT, name);
    }
    dlerror(); /* The program must not find ours. */
    return next;
}

HIDES(sched_yield)
VISIBLE int sched_yield(void) {
    const struct clock_source *source = CALLERS_SOURCE;
    return source ? source->yield(NEXT(sched_yield)) : NEXT(sched_yield)();
}
