/* Random numbers that every rank can compute for itself. */
#ifndef DRIVER_RANDOM_H
#define DRIVER_RANDOM_H

#include <stdint.h>

/* SplitMix64: the nth number of the sequence that starts from a seed. */
static inline uint64_t random_at(uint64_t seed, uint64_t n) {
    uint64_t x = seed + (n + 1) * 0x9e3779b97f4a7c15u;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

#endif
