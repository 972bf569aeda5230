/* The table of results, in nccl-tests' columns. Only the first process prints it. */
#ifndef DRIVER_TABLE_H
#define DRIVER_TABLE_H

#include "job.h"
#include "options.h"

typedef struct {
    double time_us;
    bool checked;
    double wrong;
} Measurement;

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
void table_end(const Table *table);

#endif
