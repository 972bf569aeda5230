#include "measure.h"

#include "check.h"

#include <math.h>

static void issue(const Job *job, const Collective *collective, const Call *calls, int times) {
    for (int i = 0; i < times; i++) {
        job_issue(job, collective, calls);
    }
}

/*
 * Untimed calls keep the stream busy while the timed ones are queued. One short call would end during a page fault or
 * an interrupt in this thread, and the gap would be measured.
 */
static int lead_calls(const Options *options, const Call *calls) {
    enum { SHORT_CALL_ELEMENTS = 1 << 16, MOST_LEAD_CALLS = 20 };
    /* Every rank must choose alike, and the sizes of uneven blocks differ between them. */
    if (calls->send_offsets || calls->count > SHORT_CALL_ELEMENTS) {
        return 1;
    }
    return options->iterations < MOST_LEAD_CALLS ? options->iterations : MOST_LEAD_CALLS;
}

/* The time of one call on the slowest of this process's GPUs. */
static double time_calls_us(const Job *job, const Options *options, const Call *calls) {
    issue(job, options->collective, calls, options->warmup_iterations);
    issue(job, options->collective, calls, lead_calls(options, calls));
    for (int i = 0; i < job->gpu_count; i++) {
        CHECK_CUDA(job, cudaEventRecord(job->gpus[i].start, job->gpus[i].stream));
    }
    issue(job, options->collective, calls, options->iterations);
    for (int i = 0; i < job->gpu_count; i++) {
        CHECK_CUDA(job, cudaEventRecord(job->gpus[i].stop, job->gpus[i].stream));
    }
    job_wait(job);

    double slowest_ms = 0;
    for (int i = 0; i < job->gpu_count; i++) {
        float elapsed_ms;
        CHECK_CUDA(job, cudaEventElapsedTime(&elapsed_ms, job->gpus[i].start, job->gpus[i].stop));
        slowest_ms = fmax(slowest_ms, elapsed_ms);
    }
    return slowest_ms * 1e3 / options->iterations;
}

Measurement measure(const Job *job, const Options *options, const Call *calls, Op op, bool has_defined_result) {
    /* Every process makes the same checks in the same order, so this count is a seed that they share. */
    static uint64_t checks_made;
    Measurement measurement = {
        .time_us = job_combine(job, time_calls_us(job, options, calls), ncclMax),
        .checked = options->checks > 0 && has_defined_result,
    };
    if (measurement.checked) {
        size_t wrong = 0;
        for (int i = 0; i < options->checks; i++) {
            Pattern pattern = {&ELEMENT_TYPES[calls->type], op, job->ranks, ++checks_made};
            wrong += check_collective(job, options->collective, calls, &pattern);
        }
        measurement.wrong = job_combine(job, (double)wrong, ncclSum);
    }
    return measurement;
}
