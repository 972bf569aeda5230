/* The C side of Host.copyPastCaches: the JIT never emits a non-temporal store. */
#include "linkage.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

enum { LINE_BYTES = 64 };

VISIBLE void mocknccl_host_copy_past_caches(const char *from, char *to, size_t bytes) {
    size_t head_bytes = -(uintptr_t)to % LINE_BYTES;
    size_t done = head_bytes < bytes ? head_bytes : bytes;
    memcpy(to, from, done);
    for (; bytes - done >= LINE_BYTES; done += LINE_BYTES) {
        const __m128i *source = (const __m128i *)(from + done);
        __m128i *line = (__m128i *)(to + done);
        _mm_stream_si128(line, _mm_loadu_si128(source));
        _mm_stream_si128(line + 1, _mm_loadu_si128(source + 1));
        _mm_stream_si128(line + 2, _mm_loadu_si128(source + 2));
        _mm_stream_si128(line + 3, _mm_loadu_si128(source + 3));
    }
    memcpy(to + done, from + done, bytes - done);
    /* Nothing else orders these stores before the one that tells another thread of them. */
    _mm_sfence();
}
#else
/* Arm's cores notice by themselves that whole lines are being written. */
VISIBLE void mocknccl_host_copy_past_caches(const char *from, char *to, size_t bytes) {
    memcpy(to, from, bytes);
}
#endif
