/* The table of results, in nccl-tests' columns. Only the first process prints it. */
#ifndef DRIVER_TABLE_H
#define DRIVER_TABLE_H

#include "measure.h"

typedef struct {
    size_t bytes;
    size_t count;
    const ElementType *type;
    Op op;
    int root;
    Measurement out_of_place;
    Measurement in_place;
} TableRow;

typedef struct {
    bool visible;
    bool checked;
    double bus_factor;
    double bus_gb_per_s_total;
    long measurements;
    double wrong;
} Table;

Table table_begin(const Job *job, const Options *options);
void table_add(Table *table, const TableRow *row);

/* For moe, with the fewest and the most copies of tokens that a rank's experts get. */
Table table_begin_phases(const Job *job, const Options *options, size_t fewest_copies, size_t most_copies);
void table_add_phase(Table *table, const char *phase, size_t token_bytes, size_t copies,
                     const Measurement *measurement);

void table_end(const Table *table);

#endif
