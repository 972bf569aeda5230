/* The identity of a GPU, which the runtime and driver APIs share. */
#ifndef MOCKNCCL_UUID_H
#define MOCKNCCL_UUID_H

struct CUuuid_st {
    char bytes[16];
};

typedef struct CUuuid_st CUuuid;
typedef struct CUuuid_st cudaUUID_t;

#endif
