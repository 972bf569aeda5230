/* Prints facts about whichever headers it is compiled with, one to a line. HeaderFacts writes the two lists. */
#include <cstddef>
#include <cstdio>
#include <typeinfo>

#define TEXT(words) #words

/* A mangled name spells out a type, with the tags of the structs and enums in it. */
#define TYPE(type) printf("type " #type " %s\n", typeid(type *).name());
#define SIZE(type) printf("size " #type " %zu aligned %zu\n", sizeof(type), alignof(type));
#define FIELD(type, field)                                                                                             \
    printf("field " #type "." #field " at %zu size %zu\n", offsetof(type, field), sizeof(((type *)0)->field));
#define FIELD_TYPE(type, field) printf("field type " #type "." #field " %s\n", typeid(((type *)0)->field).name());
#define VALUE(name) print_value(#name, +(name));
#define FUNCTION(function)                                                                                             \
    printf("function " #function " links " TEXT(function) " %s\n", typeid(*host_overload(function)).name());
#define INITIALIZER(name, type)                                                                                        \
    {                                                                                                                  \
        static const type value = name;                                                                                \
        print_bytes(#name, &value, sizeof value);                                                                      \
    }

/* NVIDIA overloads some names for device code. The host has the one that takes a communicator. */
struct ncclComm;
template <class Function> Function *host_overload(Function *);
template <class Result, class... Rest> auto host_overload(Result (*host)(ncclComm *, Rest...)) -> decltype(host);

template <class Number> static void print_value(const char *name, Number value) {
    printf("value %s %.17g\n", name, static_cast<double>(value));
}

template <class Handle> static void print_value(const char *name, Handle *value) {
    printf("value %s %p\n", name, static_cast<void *>(value));
}

static void print_value(const char *name, const char *value) {
    printf("value %s '%s'\n", name, value);
}

static void print_bytes(const char *name, const void *value, size_t bytes) {
    printf("initializer %s ", name);
    for (size_t i = 0; i < bytes; i++) {
        printf("%02x", static_cast<const unsigned char *>(value)[i]);
    }
    printf("\n");
}

/* CUDA comes first, because nccl.h brings in C++ overloads that would make its names ambiguous. */
#include <cuda.h>
#include <cuda_runtime_api.h>

static void print_cuda() {
#include "cuda_facts.inc"
}

#include <nccl.h>
#ifdef NVIDIA_HEADERS
#include <nccl_device.h>
#endif

int main() {
    print_cuda();
#include "nccl_facts.inc"
    VALUE(NCCL_VERSION(2, 8, 4))
    VALUE(NCCL_VERSION(2, 9, 6))
    VALUE(NCCL_VERSION(3, 0, 1))
}
