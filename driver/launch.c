#include "launch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Templates often leave a variable empty rather than unset. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool find_address(Launch *launch, Problem *problem) {
    const char *given = variable("MOCK_NCCL_RDZV") ? variable("MOCK_NCCL_RDZV") : variable("NCCL_COMM_ID");
    const char *host = variable("MASTER_ADDR");
    int length;
    if (given) {
        length = snprintf(launch->address, sizeof launch->address, "%s", given);
    } else if (host && variable("MASTER_PORT")) {
        int port;
        if (!parse_int("MASTER_PORT", variable("MASTER_PORT"), 1, 65535, &port, problem)) {
            return false;
        }
        bool bare_ipv6 = strchr(host, ':') && host[0] != '[';
        length = snprintf(launch->address, sizeof launch->address, bare_ipv6 ? "[%s]:%d" : "%s:%d", host, port);
    } else {
        return refuse(problem, "%d processes need a place to meet: set MOCK_NCCL_RDZV, or MASTER_ADDR and MASTER_PORT",
                      launch->processes);
    }
    return (size_t)length < sizeof launch->address ||
           refuse(problem, "the rendezvous address is too long: %.40s...", launch->address);
}

bool launch_from_environment(Launch *launch, Problem *problem) {
    *launch = (Launch){.processes = 1};
    const char *rank = variable("RANK");
    const char *world_size = variable("WORLD_SIZE");
    const char *local_rank = variable("LOCAL_RANK");
    if (!rank != !world_size) {
        return refuse(problem, "%s is set but %s is not", rank ? "RANK" : "WORLD_SIZE", rank ? "WORLD_SIZE" : "RANK");
    }
    if (rank && !(parse_int("WORLD_SIZE", world_size, 1, INT_MAX, &launch->processes, problem) &&
                  parse_int("RANK", rank, 0, launch->processes - 1, &launch->process, problem))) {
        return false;
    }
    launch->slot = launch->process;
    if (local_rank && !parse_int("LOCAL_RANK", local_rank, 0, INT_MAX, &launch->slot, problem)) {
        return false;
    }
    return launch->processes == 1 || find_address(launch, problem);
}

int launch_device(const Launch *launch, int gpu, int gpus, int device_count) {
    return (int)(((long long)launch->slot * gpus + gpu) % device_count);
}
