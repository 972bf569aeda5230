/* Linked as nvcc does by default, with a runtime of its own. */
#include "check.h"

int main() {
    void *memory;
    CHECK(cudaMalloc(&memory, 1) != cudaSuccess);
}
