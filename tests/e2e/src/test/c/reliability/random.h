/* Seeded choices. Ranks that start from one seed and draw alike choose alike. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t draw(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline int below(Random *random, int limit) {
    return (int)(draw(random) % limit);
}

/* From 1 to 2^bits, with each order of magnitude about as likely as another. */
static inline int any_magnitude(Random *random, int bits) {
    return 1 + below(random, 1 << below(random, bits + 1));
}
