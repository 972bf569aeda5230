#include "routing.h"

#include "random.h"

#include <string.h>

enum { TOKEN_HEADER_BYTES = 16 };

void routing_count_copies(const Layer *layer, int ranks, int source, size_t *copies) {
    int deck[MOST_EXPERTS];
    for (int expert = 0; expert < layer->experts; expert++) {
        deck[expert] = expert;
    }
    memset(copies, 0, (size_t)ranks * sizeof *copies);
    uint64_t seed = random_at((uint64_t)layer->seed, (uint64_t)source);
    uint64_t draws = 0;
    for (int token = 0; token < layer->tokens; token++) {
        /* The start of a Fisher-Yates shuffle gives distinct experts, whatever order the deck was left in. */
        for (int pick = 0; pick < layer->topk; pick++) {
            int at = pick + (int)(random_at(seed, draws++) % (uint64_t)(layer->experts - pick));
            int expert = deck[at];
            deck[at] = deck[pick];
            deck[pick] = expert;
            copies[expert / (layer->experts / ranks)]++;
        }
    }
}

size_t routing_dispatch_bytes(const Layer *layer) {
    size_t hidden = (size_t)layer->hidden;
    return hidden + hidden / CHANNELS_PER_SCALE * sizeof(float) + TOKEN_HEADER_BYTES;
}
