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
#define BIND(name, version) __asm__(".symver " #name ", " #name "@" version)
BIND(dladdr1, GLIBC_OF_DLINFO);
BIND(dlinfo, GLIBC_OF_DLINFO);
BIND(dlerror, FIRST_GLIBC);
BIND(dlopen, FIRST_GLIBC);
BIND(dlsym, FIRST_GLIBC);
BIND(dlvsym, FIRST_GLIBC);
BIND(pthread_attr_getstack, FIRST_GLIBC);
BIND(pthread_attr_setstacksize, FIRST_GLIBC);
BIND(pthread_create, FIRST_GLIBC);
BIND(pthread_getattr_np, FIRST_GLIBC);
BIND(pthread_key_create, FIRST_GLIBC);
BIND(pthread_once, FIRST_GLIBC);
BIND(pthread_setspecific, FIRST_GLIBC);
BIND(pthread_sigmask, FIRST_GLIBC);
#undef BIND
#endif
