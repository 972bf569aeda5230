/* mpi_all_reduce BYTES CALLS: prints the microseconds of one float MPI_Allreduce on the slowest rank. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    size_t bytes = strtoul(argv[1], NULL, 10);
    int calls = atoi(argv[2]);
    float *send = memset(malloc(bytes), 1, bytes);
    float *recv = memset(malloc(bytes), 1, bytes);
    double start_s = 0;
    for (int call = -calls; call < calls; call++) {
        if (call == 0) {
            start_s = MPI_Wtime();
        }
        MPI_Allreduce(send, recv, (int)(bytes / sizeof *send), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    }
    double time_us = (MPI_Wtime() - start_s) * 1e6 / calls;
    MPI_Allreduce(MPI_IN_PLACE, &time_us, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        printf("%f\n", time_us);
    }
    return MPI_Finalize();
}
