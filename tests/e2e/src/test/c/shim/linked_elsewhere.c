/* Built against NVIDIA's runtime, with its directory on the RPATH. Prints which libraries answer. */
#include "check.h"

#include <dlfcn.h>

int cudaGetDeviceCount(int *count);
int cudaRuntimeGetVersion(int *version);

int main(void) {
    int count = 0, version = 0;
    OK(cudaGetDeviceCount(&count));
    OK(cudaRuntimeGetVersion(&version));
    printf("%d devices, runtime %d\n", count, version);

    const char *other = version >= 13000 ? "libcudart.so.12" : "libcudart.so.13";
    __typeof__(cudaGetDeviceCount) *opened = dlsym(dlopen(other, RTLD_NOW), "cudaGetDeviceCount");
    CHECK(opened);
    OK(opened(&count));
    CHECK(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
}
