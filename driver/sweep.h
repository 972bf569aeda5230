/* Times and checks one collective for each chosen type, op, root and size. */
#ifndef DRIVER_SWEEP_H
#define DRIVER_SWEEP_H

#include "job.h"
#include "options.h"

/* Prints the table, and returns whether every checked value was right. */
bool sweep_run(const Job *job, const Options *options);

#endif
