/* mock-coll-perf: times and checks NCCL collectives without kernels or MPI, on mocknccl or on real GPUs. */
#include "job.h"
#include "moe.h"
#include "options.h"
#include "sweep.h"

#include <limits.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static bool fits_job(const Options *options, const Launch *launch, Problem *problem) {
    long long ranks = (long long)launch->processes * options->gpus;
    if (ranks > INT_MAX) {
        return refuse(problem, "WORLD_SIZE times -g is too many ranks: %lld", ranks);
    }
    if (collective_has_root(options->collective) && options->root >= ranks) {
        return refuse(problem, "-r (--root) is %d, but the ranks are 0 to %lld", options->root, ranks - 1);
    }
    if (options->collective->uneven && options->layer.experts % ranks != 0) {
        return refuse(problem, "--num-experts is %d, which %lld ranks cannot share equally", options->layer.experts,
                      ranks);
    }
    return true;
}

static int usage_error(const Problem *problem) {
    fprintf(stderr, "mock-coll-perf: %s\nTry 'mock-coll-perf --help'.\n", problem->text);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    Problem problem;
    Options options;
    if (!options_parse(argc, argv, &options, &problem)) {
        return usage_error(&problem);
    }
    if (options.help) {
        options_print_help(stdout);
        return EXIT_SUCCESS;
    }
    Launch launch;
    if (!launch_from_environment(&launch, &problem) || !fits_job(&options, &launch, &problem)) {
        return usage_error(&problem);
    }

    Job job = job_start(&launch, options.gpus);
    bool right = options.collective->uneven ? moe_run(&job, &options) : sweep_run(&job, &options);
    job_finish(&job);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
