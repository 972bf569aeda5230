/* NCCL's element types and reductions, under the names that nccl-tests gives them. */
#ifndef DRIVER_ELEMENTS_H
#define DRIVER_ELEMENTS_H

#include <nccl.h>
#include <stdint.h>

typedef enum { SIGNED_INTEGER, UNSIGNED_INTEGER, FLOATING_POINT } ElementKind;

typedef struct {
    const char *name;
    size_t bytes;
    ElementKind kind;
    int fraction_bits;
} ElementType;

/* Indexed by ncclDataType_t. */
enum { TYPE_COUNT = ncclFloat8e5m2 + 1 };
extern const ElementType ELEMENT_TYPES[TYPE_COUNT];

/* The built-in reductions have their ncclRedOp_t values. OP_NONE belongs to collectives that only move data. */
typedef enum { OP_SUM, OP_PROD, OP_MAX, OP_MIN, OP_AVG, OP_MULSUM, OP_NONE } Op;
extern const char *const OP_NAMES[OP_NONE + 1];

/* The nearest value of a floating-point type. The argument must be within the type's range. */
double float_round(const ElementType *type, double value);

/* The bits of that nearest value. */
uint64_t float_bits(const ElementType *type, double value);

#endif
