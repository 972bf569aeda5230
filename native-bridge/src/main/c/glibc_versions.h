/*
 * Included before every file. glibc 2.32 and 2.34 gave these functions new versions when it moved them into libc.
 * Asking for the first version lets a build made on a new system load on an old one.
 */
#pragma once

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#define GLIBC_OF_DLINFO "GLIBC_2.3.3"
#elif defined(__aarch64__)
#define FIRST_GLIBC "GLIBC_2.17"
#define GLIBC_OF_DLINFO FIRST_GLIBC
#endif

#ifdef FIRST_GLIBC
#define ONCE_IN_LIBDL(X)                                                                                               \
    X(dladdr1, GLIBC_OF_DLINFO)                                                                                        \
    X(dlinfo, GLIBC_OF_DLINFO)                                                                                         \
    X(dlerror, FIRST_GLIBC)                                                                                            \
    X(dlopen, FIRST_GLIBC)                                                                                             \
    X(dlsym, FIRST_GLIBC)                                                                                              \
    X(dlvsym, FIRST_GLIBC)
#define ONCE_IN_LIBPTHREAD(X)                                                                                          \
    X(pthread_attr_getstack, FIRST_GLIBC)                                                                              \
    X(pthread_attr_setstacksize, FIRST_GLIBC)                                                                          \
    X(pthread_create, FIRST_GLIBC)                                                                                     \
    X(pthread_getattr_np, FIRST_GLIBC)                                                                                 \
    X(pthread_key_create, FIRST_GLIBC)                                                                                 \
    X(pthread_once, FIRST_GLIBC)                                                                                       \
    X(pthread_setspecific, FIRST_GLIBC)                                                                                \
    X(pthread_sigmask, FIRST_GLIBC)
#else
#define ONCE_IN_LIBDL(X)
#define ONCE_IN_LIBPTHREAD(X)
#endif

#ifndef STUBS
#define BIND(name, version) __asm__(".symver " #name ", " #name "@" version);
ONCE_IN_LIBDL(BIND)
ONCE_IN_LIBPTHREAD(BIND)
#undef BIND
#endif
