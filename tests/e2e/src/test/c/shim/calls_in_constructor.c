#include "probe.h"

__attribute__((constructor)) static void count_devices(void) {
    printf("constructor got %d\n", cudaGetDeviceCount(&(int){0}));
}
