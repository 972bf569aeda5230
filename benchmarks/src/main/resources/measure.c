/*
 * measure FILE TIMES [NAME=VALUE...] COMMAND...: runs the command with these variables set, and writes the mean
 * microseconds of a run to the file, then the peak resident KiB of its largest process.
 */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

extern char **environ;

static double now_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        return 2;
    }
    int times = atoi(argv[2]);
    char **command = argv + 3;
    while (command[1] && strchr(*command, '=')) {
        putenv(*command++);
    }
    double start_us = now_us();
    for (int run = 0; run < times; run++) {
        pid_t child;
        int status;
        if (posix_spawnp(&child, *command, NULL, NULL, command, environ) || waitpid(child, &status, 0) < 0 || status) {
            return 1;
        }
    }
    double run_us = (now_us() - start_us) / times;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    FILE *file = fopen(argv[1], "w");
    return !file || fprintf(file, "%f %ld\n", run_us, usage.ru_maxrss) < 0 || fclose(file);
}
