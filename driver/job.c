#include "job.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FIRST_PAUSE_NS = 20000, LONGEST_PAUSE_NS = 2000000 };

static ncclResult_t async_error(const Gpu *gpu) {
    ncclResult_t state = ncclSuccess;
    ncclResult_t result = gpu->comm ? ncclCommGetAsyncError(gpu->comm, &state) : ncclSuccess;
    return result != ncclSuccess ? result : state;
}

void job_fail(const Job *job, const char *format, ...) {
    Problem problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);

    fflush(stdout);
    fprintf(stderr, "mock-coll-perf: process %d: %s\n", job->launch.process, problem.text);
    for (int i = 0; i < job->gpu_count; i++) {
        ncclResult_t state = async_error(&job->gpus[i]);
        if (state != ncclSuccess) {
            fprintf(stderr, "mock-coll-perf: rank %d: asynchronous NCCL error %d: %s\n", job->gpus[i].rank, state,
                    ncclGetErrorString(state));
        }
    }
    const char *cause = ncclGetLastError(NULL);
    if (cause && *cause) {
        fprintf(stderr, "mock-coll-perf: process %d: last NCCL error: %s\n", job->launch.process, cause);
    }
    for (int i = 0; i < job->gpu_count; i++) {
        if (job->gpus[i].comm) {
            ncclCommAbort(job->gpus[i].comm);
        }
    }
    exit(EXIT_FAILURE);
}

void job_check_nccl(const Job *job, ncclResult_t result, const char *what) {
    if (result != ncclSuccess) {
        job_fail(job, "%s failed with NCCL error %d: %s", what, result, ncclGetErrorString(result));
    }
}

void job_check_cuda(const Job *job, cudaError_t error, const char *what) {
    if (error != cudaSuccess) {
        job_fail(job, "%s failed with CUDA error %d: %s", what, error, cudaGetErrorString(error));
    }
}

void *job_allocate(const Job *job, size_t count, size_t element_bytes) {
    void *memory = calloc(count, element_bytes);
    if (!memory) {
        job_fail(job, "out of host memory");
    }
    return memory;
}

void *job_allocate_buffer(const Job *job, const Gpu *gpu, size_t bytes, const char *remedy) {
    void *buffer;
    CHECK_CUDA(job, cudaSetDevice(gpu->device));
    cudaError_t error = cudaMalloc(&buffer, bytes ? bytes : 1);
    if (error == cudaErrorMemoryAllocation) {
        job_fail(job, "device %d is out of memory for two buffers of %zu bytes; %s", gpu->device, bytes, remedy);
    }
    job_check_cuda(job, error, "cudaMalloc");
    return buffer;
}

static void open_gpus(Job *job, int gpu_count) {
    int device_count;
    CHECK_CUDA(job, cudaGetDeviceCount(&device_count));
    if (gpu_count > device_count) {
        job_fail(job, "-g asks for %d GPUs, but only %d are visible", gpu_count, device_count);
    }
    job->gpus = job_allocate(job, (size_t)gpu_count, sizeof(Gpu));
    job->gpu_count = gpu_count;
    for (int i = 0; i < gpu_count; i++) {
        Gpu *gpu = &job->gpus[i];
        gpu->device = launch_device(&job->launch, i, gpu_count, device_count);
        gpu->rank = job->launch.process * gpu_count + i;
        CHECK_CUDA(job, cudaSetDevice(gpu->device));
        CHECK_CUDA(job, cudaStreamCreate(&gpu->stream));
        CHECK_CUDA(job, cudaEventCreate(&gpu->start));
        CHECK_CUDA(job, cudaEventCreate(&gpu->stop));
        CHECK_CUDA(job, cudaMalloc(&gpu->figures, sizeof(double)));
    }
}

/* Closes the group even after a failed call, since an abort inside a group would only be queued. */
static void end_group(const Job *job, ncclResult_t result, const char *what) {
    ncclResult_t ended = ncclGroupEnd();
    job_check_nccl(job, result != ncclSuccess ? result : ended, what);
}

static void join(Job *job) {
    ncclUniqueId id;
    CHECK_NCCL(job, ncclGetUniqueId(&id));
    ncclComm_t *comms = job_allocate(job, (size_t)job->gpu_count, sizeof(ncclComm_t));
    ncclResult_t result = ncclSuccess;
    CHECK_NCCL(job, ncclGroupStart());
    for (int i = 0; i < job->gpu_count && result == ncclSuccess; i++) {
        CHECK_CUDA(job, cudaSetDevice(job->gpus[i].device));
        result = ncclCommInitRank(&comms[i], job->ranks, id, job->gpus[i].rank);
    }
    end_group(job, result, "ncclCommInitRank");
    /* A group that fails may leave dead handles behind, so the job takes them only now. */
    for (int i = 0; i < job->gpu_count; i++) {
        job->gpus[i].comm = comms[i];
    }
    free(comms);
}

Job job_start(const Launch *launch, int gpu_count) {
    Job job = {.launch = *launch, .ranks = launch->processes * gpu_count};
    /* This makes ncclGetUniqueId give every process the same id. It comes first: a library may read it only once. */
    if (*launch->address && setenv("NCCL_COMM_ID", launch->address, 1) != 0) {
        job_fail(&job, "cannot set NCCL_COMM_ID");
    }
    open_gpus(&job, gpu_count);
    join(&job);
    return job;
}

void job_issue(const Job *job, const Collective *collective, const Call *calls) {
    if (job->gpu_count == 1) {
        job_check_nccl(job, collective->call(calls), collective->name);
        return;
    }
    ncclResult_t result = ncclSuccess;
    CHECK_NCCL(job, ncclGroupStart());
    for (int i = 0; i < job->gpu_count && result == ncclSuccess; i++) {
        result = collective->call(&calls[i]);
    }
    end_group(job, result, collective->name);
}

static void check_communicators(const Job *job) {
    for (int i = 0; i < job->gpu_count; i++) {
        if (async_error(&job->gpus[i]) != ncclSuccess) {
            job_fail(job, "the communicator has failed");
        }
    }
}

/* It polls, because on real NCCL a stream whose peer has died never finishes. */
void job_wait(const Job *job) {
    struct timespec pause = {.tv_nsec = FIRST_PAUSE_NS};
    for (int i = 0; i < job->gpu_count; i++) {
        cudaError_t status;
        while ((status = cudaStreamQuery(job->gpus[i].stream)) == cudaErrorNotReady) {
            check_communicators(job);
            nanosleep(&pause, NULL);
            pause.tv_nsec += pause.tv_nsec < LONGEST_PAUSE_NS ? pause.tv_nsec / 4 : 0;
        }
        job_check_cuda(job, status, "cudaStreamQuery");
    }
    check_communicators(job);
}

double job_combine(const Job *job, double figure, ncclRedOp_t op) {
    if (job->launch.processes == 1) {
        return figure;
    }
    for (int i = 0; i < job->gpu_count; i++) {
        double share = i == 0 ? figure : 0;
        CHECK_CUDA(job, cudaSetDevice(job->gpus[i].device));
        CHECK_CUDA(job, cudaMemcpy(job->gpus[i].figures, &share, sizeof share, cudaMemcpyHostToDevice));
    }
    ncclResult_t result = ncclSuccess;
    CHECK_NCCL(job, ncclGroupStart());
    for (int i = 0; i < job->gpu_count && result == ncclSuccess; i++) {
        const Gpu *gpu = &job->gpus[i];
        result = ncclAllReduce(gpu->figures, gpu->figures, 1, ncclFloat64, op, gpu->comm, gpu->stream);
    }
    end_group(job, result, "the ncclAllReduce of the figures");
    job_wait(job);

    double combined;
    CHECK_CUDA(job, cudaSetDevice(job->gpus[0].device));
    CHECK_CUDA(job, cudaMemcpy(&combined, job->gpus[0].figures, sizeof combined, cudaMemcpyDeviceToHost));
    /* NCCL is what is being tested, so it may add to what this process saw but never hide it. */
    return fmax(figure, combined);
}

void job_finish(Job *job) {
    for (int i = 0; i < job->gpu_count; i++) {
        Gpu *gpu = &job->gpus[i];
        CHECK_NCCL(job, ncclCommDestroy(gpu->comm));
        gpu->comm = NULL;
        CHECK_CUDA(job, cudaSetDevice(gpu->device));
        CHECK_CUDA(job, cudaFree(gpu->figures));
        CHECK_CUDA(job, cudaEventDestroy(gpu->stop));
        CHECK_CUDA(job, cudaEventDestroy(gpu->start));
        CHECK_CUDA(job, cudaStreamDestroy(gpu->stream));
    }
    free(job->gpus);
}
