// Rounds of the SplitMix64 hash, as a CUDA kernel and as a C loop.
#include <stdint.h>

#ifndef __CUDACC__
#define __device__
#endif

static inline __device__ uint64_t hash(uint64_t x) {
    for (int round = 0; round < ROUNDS; round++) {
        x += 0x9e3779b97f4a7c15;
        x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
        x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
        x ^= x >> 31;
    }
    return x;
}

#ifdef __CUDACC__
extern "C" __global__ void fill(uint64_t *out, uint64_t count) {
    uint64_t stride = (uint64_t)gridDim.x * blockDim.x;
    for (uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
        out[i] = hash(i);
    }
}
#else
void fill(uint64_t *out, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        out[i] = hash(i);
    }
}
#endif
