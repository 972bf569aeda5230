/* Times a collective, then checks it, and combines the figures of all processes. */
#ifndef DRIVER_MEASURE_H
#define DRIVER_MEASURE_H

#include "job.h"
#include "options.h"

typedef struct {
    double time_us;
    bool checked;
    double wrong;
} Measurement;

/* Takes one call for each GPU. Every process must make the same measurements in the same order. */
Measurement measure(const Job *job, const Options *options, const Call *calls, Op op, bool has_defined_result);

#endif
