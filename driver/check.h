/* Fills device buffers with a pattern and checks what a collective made of it, on the host, a chunk at a time. */
#ifndef DRIVER_CHECK_H
#define DRIVER_CHECK_H

#include "job.h"
#include "pattern.h"

/* Runs the calls once on fresh data, and returns how many elements are wrong on this process's GPUs. */
size_t check_collective(const Job *job, const Collective *collective, const Call *calls, const Pattern *pattern);

#endif
