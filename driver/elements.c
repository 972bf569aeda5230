#include "elements.h"

#include <math.h>

const ElementType ELEMENT_TYPES[TYPE_COUNT] = {
    [ncclInt8] = {"int8", 1, SIGNED_INTEGER, 0},         [ncclUint8] = {"uint8", 1, UNSIGNED_INTEGER, 0},
    [ncclInt32] = {"int32", 4, SIGNED_INTEGER, 0},       [ncclUint32] = {"uint32", 4, UNSIGNED_INTEGER, 0},
    [ncclInt64] = {"int64", 8, SIGNED_INTEGER, 0},       [ncclUint64] = {"uint64", 8, UNSIGNED_INTEGER, 0},
    [ncclFloat16] = {"half", 2, FLOATING_POINT, 10},     [ncclFloat32] = {"float", 4, FLOATING_POINT, 23},
    [ncclFloat64] = {"double", 8, FLOATING_POINT, 52},   [ncclBfloat16] = {"bfloat16", 2, FLOATING_POINT, 7},
    [ncclFloat8e4m3] = {"f8e4m3", 1, FLOATING_POINT, 3}, [ncclFloat8e5m2] = {"f8e5m2", 1, FLOATING_POINT, 2},
};

const char *const OP_NAMES[OP_NONE + 1] = {"sum", "prod", "max", "min", "avg", "mulsum", "none"};

static int min_exponent(const ElementType *type) {
    int exponent_bits = 8 * (int)type->bytes - 1 - type->fraction_bits;
    return 2 - (1 << (exponent_bits - 1));
}

/* Zero and subnormal values count as having the smallest exponent. */
static int exponent_of(const ElementType *type, double value) {
    return value == 0 || ilogb(value) < min_exponent(type) ? min_exponent(type) : ilogb(value);
}

double float_round(const ElementType *type, double value) {
    int last_place = exponent_of(type, value) - type->fraction_bits;
    return ldexp(rint(ldexp(value, -last_place)), last_place);
}

uint64_t float_bits(const ElementType *type, double value) {
    int exponent = exponent_of(type, value);
    /* A normal value's leading one carries into the exponent field. */
    uint64_t significand = (uint64_t)rint(ldexp(fabs(value), type->fraction_bits - exponent));
    uint64_t magnitude = ((uint64_t)(exponent - min_exponent(type)) << type->fraction_bits) + significand;
    return magnitude | (uint64_t)(signbit(value) != 0) << (8 * type->bytes - 1);
}
