/* Expert-parallel dispatch and combine: the traffic of DeepEP's low-latency test, over ncclSend and ncclRecv. */
#ifndef DRIVER_MOE_H
#define DRIVER_MOE_H

#include "job.h"
#include "options.h"

/* Prints the table, and returns whether every checked value was right. */
bool moe_run(const Job *job, const Options *options);

#endif
