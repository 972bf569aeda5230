package org.mocknccl.generator;

/** One of the three interfaces that we export. */
enum Api {
    NCCL("NCCL", "nccl", "nccl.h", "ncclResult_t"),
    RUNTIME("CUDA runtime", "cudart", "cuda_runtime_api.h", "cudaError_t"),
    DRIVER("CUDA driver", "cuda", "cuda.h", "CUresult");

    final String title;
    final String library;
    final String header;
    final String resultType;

    Api(String title, String library, String header, String resultType) {
        this.title = title;
        this.library = library;
        this.header = header;
        this.resultType = resultType;
    }

    static Api of(String function) {
        if (function.startsWith("nccl")) {
            return NCCL;
        }
        if (function.startsWith("cuda") || function.startsWith("__cuda")) {
            return RUNTIME;
        }
        if (function.matches("cu[A-Z].*")) {
            return DRIVER;
        }
        throw new IllegalArgumentException(function + " belongs to neither NCCL nor CUDA");
    }
}
