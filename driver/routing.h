/* A mixture-of-experts layer, and where its tokens go. It follows from the seed, so ranks need not tell each other. */
#ifndef DRIVER_ROUTING_H
#define DRIVER_ROUTING_H

#include <stddef.h>

enum { MOST_EXPERTS = 16384, CHANNELS_PER_SCALE = 128 };

typedef struct {
    int tokens; /* on each rank */
    int hidden;
    int topk;
    int experts; /* over all ranks, each of which holds an equal run of them */
    int seed;
} Layer;

/* For each rank, how many copies of tokens it gets from the source: one for each of its experts that a token picks. */
void routing_count_copies(const Layer *layer, int ranks, int source, size_t *copies);

/* A token on its way to an expert: fp8 channels, a float scale for each 128 of them, and 16 bytes that identify it. */
size_t routing_dispatch_bytes(const Layer *layer);

#endif
