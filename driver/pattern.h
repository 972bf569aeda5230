/* Test data whose reduction is exact in any order, for every type, op and number of ranks.
 *
 * A pattern has 256 columns. A column is one input for each rank, and their result. Each position in a buffer picks a
 * column by a hash, the same on every rank, so an element costs one lookup however many ranks there are. */
#ifndef DRIVER_PATTERN_H
#define DRIVER_PATTERN_H

#include "elements.h"

typedef struct {
    const ElementType *type;
    Op op;
    int ranks;
    uint64_t seed;
} Pattern;

enum { PATTERN_COLUMNS = 256 };

/* One element from each column: a rank's inputs, or the results. */
typedef struct {
    const Pattern *pattern;
    uint64_t bits[PATTERN_COLUMNS];
} Row;

Row pattern_inputs(const Pattern *pattern, int rank);

/* Not for OP_NONE. */
Row pattern_results(const Pattern *pattern);

/* The bits of the factor by which a rank scales its input under OP_MULSUM. */
uint64_t pattern_scalar(const ElementType *type, int rank);

/* A row that differs from this one in every bit. */
Row row_inverted(const Row *row);

/* Writes the elements for `count` positions, from `first` on. */
void row_write(const Row *row, size_t first, size_t count, void *out);

#endif
