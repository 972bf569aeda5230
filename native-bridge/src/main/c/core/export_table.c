/* A statically linked CUDA runtime talks to the driver through undocumented tables of functions. We have none. */
#include "errors.h"

CUresult mocknccl_cuGetExportTable(const void **table, const CUuuid *id) {
    static struct api_function function = {.name = "cuGetExportTable", .api = API_DRIVER};
    static atomic_bool refused_before;
    (void)id;
    if (table) {
        *table = NULL;
    }
    return fail_call(&function, FAILURE_UNSUPPORTED,
                     "the caller needs the driver's undocumented interfaces, as a statically linked CUDA runtime does; "
                     "link it with nvcc -cudart shared",
                     !atomic_exchange(&refused_before, true));
}
