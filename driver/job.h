/* This process's GPUs and communicators. Any NCCL or CUDA error is explained, aborts them and ends the process. */
#ifndef DRIVER_JOB_H
#define DRIVER_JOB_H

#include "collectives.h"
#include "launch.h"

typedef struct {
    int device;
    int rank;
    ncclComm_t comm;
    cudaStream_t stream;
    cudaEvent_t start;
    cudaEvent_t stop;
    void *figures; /* device memory in which figures travel between processes */
} Gpu;

typedef struct {
    Launch launch;
    int ranks;
    int gpu_count;
    Gpu *gpus;
} Job;

#define CHECK_NCCL(job, call) job_check_nccl(job, call, #call)
#define CHECK_CUDA(job, call) job_check_cuda(job, call, #call)

void job_check_nccl(const Job *job, ncclResult_t result, const char *what);
void job_check_cuda(const Job *job, cudaError_t error, const char *what);
void job_fail(const Job *job, const char *format, ...) __attribute__((noreturn, format(printf, 2, 3)));

/* Zeroed host memory. */
void *job_allocate(const Job *job, size_t count, size_t element_bytes);

/* One of a GPU's two buffers. The remedy tells the user what to do if the device is too small. */
void *job_allocate_buffer(const Job *job, const Gpu *gpu, size_t bytes, const char *remedy);

/* Returns once every process has joined. */
Job job_start(const Launch *launch, int gpu_count);

/* Makes one call for each GPU, as one group if there are several. */
void job_issue(const Job *job, const Collective *collective, const Call *calls);

/* Waits for every GPU's stream, or for an asynchronous error. */
void job_wait(const Job *job);

/*
 * Replaces a figure, which must not be negative, by its ncclSum or ncclMax over all processes. Where NCCL moves no
 * data, each process keeps its own.
 */
double job_combine(const Job *job, double figure, ncclRedOp_t op);

void job_finish(Job *job);

#endif
