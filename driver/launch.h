/* This process's place in the job, from the variables that launchers set. */
#ifndef DRIVER_LAUNCH_H
#define DRIVER_LAUNCH_H

#include "parse.h"

typedef struct {
    int process;
    int processes;
    /* LOCAL_RANK, or else RANK, which also differs among consecutive ranks on one host. */
    int slot;
    /* Where the processes meet, in NCCL_COMM_ID's form. Empty for a single process. */
    char address[300];
} Launch;

bool launch_from_environment(Launch *launch, Problem *problem);

/* The device for one of this process's GPUs. It wraps, since a launcher may show each process only its own devices. */
int launch_device(const Launch *launch, int gpu, int gpus, int device_count);

#endif
