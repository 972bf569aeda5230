#include "table.h"

#define ROW_HEADING "# %10s  %12s  %8s  %6s  %6s"
#define PHASE_HEADING "# %10s  %8s  %12s"
#define MEASUREMENT_HEADING "  %11s  %8s  %8s  %6s"

static void print_devices(const Job *job) {
    printf("# Devices of the first process\n");
    for (int i = 0; i < job->gpu_count; i++) {
        const Gpu *gpu = &job->gpus[i];
        struct cudaDeviceProp device;
        CHECK_CUDA(job, cudaGetDeviceProperties(&device, gpu->device));
        printf("#  Rank %2d device %2d [%04x:%02x:%02x] %s\n", gpu->rank, gpu->device, device.pciDomainID,
               device.pciBusID, device.pciDeviceID, device.name);
    }
}

static void print_heading(const Job *job, const Options *options) {
    bool multiplies = options->step_factor > 1;
    printf(
        "# nRanks %d nGpus %d minBytes %zu maxBytes %zu step: %zu(%s) warmup iters: %d iters: %d validation: %d\n#\n",
        job->ranks, job->gpu_count, options->min_bytes, options->max_bytes,
        multiplies ? (size_t)options->step_factor : options->step_bytes, multiplies ? "factor" : "bytes",
        options->warmup_iterations, options->iterations, options->checks);
    print_devices(job);
    printf("#\n#%80s%39s\n", "out-of-place", "in-place");
    printf(ROW_HEADING MEASUREMENT_HEADING MEASUREMENT_HEADING "\n", "size", "count", "type", "redop", "root", "time",
           "algbw", "busbw", "#wrong", "time", "algbw", "busbw", "#wrong");
    printf(ROW_HEADING MEASUREMENT_HEADING MEASUREMENT_HEADING "\n", "(B)", "(elements)", "", "", "", "(us)", "(GB/s)",
           "(GB/s)", "", "(us)", "(GB/s)", "(GB/s)", "");
    fflush(stdout);
}

static void print_phases_heading(const Job *job, const Options *options, size_t fewest_copies, size_t most_copies) {
    const Layer *layer = &options->layer;
    printf("# nRanks %d nGpus %d tokens %d hidden %d topk %d experts %d seed %d warmup iters: %d iters: %d "
           "validation: %d\n",
           job->ranks, job->gpu_count, layer->tokens, layer->hidden, layer->topk, layer->experts, layer->seed,
           options->warmup_iterations, options->iterations, options->checks);
    printf("# The experts of one rank get %zu to %zu tokens\n#\n", fewest_copies, most_copies);
    print_devices(job);
    printf("#\n" PHASE_HEADING MEASUREMENT_HEADING "\n", "phase", "token", "size", "time", "algbw", "busbw", "#wrong");
    printf(PHASE_HEADING MEASUREMENT_HEADING "\n", "", "(B)", "(B)", "(us)", "(GB/s)", "(GB/s)", "");
    fflush(stdout);
}

static Table start(const Job *job, const Options *options) {
    Table table = {
        .visible = job->launch.process == 0,
        .checked = options->checks > 0,
        .bus_factor = collective_bus_factor(options->collective, job->ranks),
    };
    if (table.visible) {
        int version;
        CHECK_NCCL(job, ncclGetVersion(&version));
        printf("# mock-coll-perf %s nccl-library=%d\n", options->collective->name, version);
    }
    return table;
}

Table table_begin(const Job *job, const Options *options) {
    Table table = start(job, options);
    if (table.visible) {
        print_heading(job, options);
    }
    return table;
}

Table table_begin_phases(const Job *job, const Options *options, size_t fewest_copies, size_t most_copies) {
    Table table = start(job, options);
    if (table.visible) {
        print_phases_heading(job, options, fewest_copies, most_copies);
    }
    return table;
}

typedef struct {
    char text[96];
} Cells;

/* Small messages get more decimals, or they would show as zero. */
static int decimals(double gb_per_s) {
    return gb_per_s < 10 ? 4 : 2;
}

static Cells add_measurement(Table *table, size_t bytes, const Measurement *measurement) {
    double algorithm = measurement->time_us > 0 ? (double)bytes / measurement->time_us / 1e3 : 0;
    double bus = algorithm * table->bus_factor;
    table->bus_gb_per_s_total += bus;
    table->measurements++;
    table->wrong += measurement->wrong;

    char wrong[24] = "N/A";
    if (measurement->checked) {
        snprintf(wrong, sizeof wrong, "%.0f", measurement->wrong);
    }
    Cells cells;
    snprintf(cells.text, sizeof cells.text, "  %11.3f  %8.*f  %8.*f  %6s", measurement->time_us, decimals(algorithm),
             algorithm, decimals(bus), bus, wrong);
    return cells;
}

void table_add(Table *table, const TableRow *row) {
    Cells out_of_place = add_measurement(table, row->bytes, &row->out_of_place);
    Cells in_place = add_measurement(table, row->bytes, &row->in_place);
    if (table->visible) {
        printf("%12zu  %12zu  %8s  %6s  %6d%s%s\n", row->bytes, row->count, row->type->name, OP_NAMES[row->op],
               row->root, out_of_place.text, in_place.text);
        fflush(stdout);
    }
}

void table_add_phase(Table *table, const char *phase, size_t token_bytes, size_t copies,
                     const Measurement *measurement) {
    Cells cells = add_measurement(table, token_bytes * copies, measurement);
    if (table->visible) {
        printf("%12s  %8zu  %12zu%s\n", phase, token_bytes, token_bytes * copies, cells.text);
        fflush(stdout);
    }
}

void table_end(const Table *table) {
    if (!table->visible) {
        return;
    }
    if (table->checked) {
        printf("# Out of bounds values : %.0f %s\n", table->wrong, table->wrong > 0 ? "FAILED" : "OK");
    }
    printf("# Avg bus bandwidth : %g\n", table->bus_gb_per_s_total / (double)table->measurements);
    fflush(stdout);
}
