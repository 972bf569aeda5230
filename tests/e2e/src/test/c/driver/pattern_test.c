#include "check_that.h"
#include "pattern.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANKS = 300, ORDERS = 4 };

static uint64_t mask(const ElementType *type) {
    return UINT64_MAX >> (64 - 8 * type->bytes);
}

static int64_t sign_extended(const ElementType *type, uint64_t bits) {
    int spare = 64 - 8 * (int)type->bytes;
    return (int64_t)(bits << spare) >> spare;
}

static double decode(const ElementType *type, uint64_t bits) {
    int exponent_bits = 8 * (int)type->bytes - 1 - type->fraction_bits;
    int field = (int)(bits >> type->fraction_bits) & ((1 << exponent_bits) - 1);
    double fraction = ldexp((double)(bits & ((UINT64_C(1) << type->fraction_bits) - 1)), -type->fraction_bits);
    int bias = (1 << (exponent_bits - 1)) - 1;
    double magnitude = field ? ldexp(1 + fraction, field - bias) : ldexp(fraction, 1 - bias);
    return sign_extended(type, bits) < 0 ? -magnitude : magnitude;
}

/* One step as NCCL takes it: rounded or wrapped to the element type. */
static uint64_t step(const ElementType *type, Op op, uint64_t a, uint64_t b) {
    if (type->kind == FLOATING_POINT) {
        double x = decode(type, a);
        double y = decode(type, b);
        return float_bits(type, op == OP_PROD ? x * y : op == OP_MAX ? fmax(x, y) : op == OP_MIN ? fmin(x, y) : x + y);
    }
    if (op == OP_MAX || op == OP_MIN) {
        bool less = type->kind == SIGNED_INTEGER ? sign_extended(type, a) < sign_extended(type, b) : a < b;
        return less == (op == OP_MIN) ? a : b;
    }
    return (op == OP_PROD ? a * b : a + b) & mask(type);
}

static uint64_t scaled(const Pattern *pattern, int rank, uint64_t input) {
    const ElementType *type = pattern->type;
    if (pattern->op == OP_MULSUM) {
        return step(type, OP_PROD, input, pattern_scalar(type, rank));
    }
    if (pattern->op == OP_AVG && type->kind == FLOATING_POINT) {
        return step(type, OP_PROD, input, float_bits(type, 1.0 / pattern->ranks));
    }
    return input;
}

/* Joins two partial results at random until one is left, so any ring or tree can occur. */
static uint64_t reduce_in_random_order(const Pattern *pattern, const Row *inputs, int column) {
    const ElementType *type = pattern->type;
    uint64_t partial[MAX_RANKS] = {0};
    for (int rank = 0; rank < pattern->ranks; rank++) {
        partial[rank] = scaled(pattern, rank, inputs[rank].bits[column] & mask(type));
    }
    for (int left = pattern->ranks - 1; left > 0; left--) {
        int taken = rand() % (left + 1);
        uint64_t operand = partial[taken];
        partial[taken] = partial[left];
        int into = rand() % left;
        partial[into] = step(type, pattern->op, partial[into], operand);
    }
    if (pattern->op != OP_AVG || type->kind == FLOATING_POINT) {
        return partial[0];
    }
    return type->kind == SIGNED_INTEGER ? (uint64_t)(sign_extended(type, partial[0]) / pattern->ranks) & mask(type)
                                        : partial[0] / (uint64_t)pattern->ranks;
}

static int differences(const Row *a, const Row *b) {
    int count = 0;
    for (int i = 0; i < PATTERN_COLUMNS; i++) {
        count += ((a->bits[i] ^ b->bits[i]) & mask(a->pattern->type)) != 0;
    }
    return count;
}

static void test_reduction(const Pattern *pattern) {
    static Row inputs[MAX_RANKS];
    char name[64];
    snprintf(name, sizeof name, "%s %s on %d ranks", pattern->type->name, OP_NAMES[pattern->op], pattern->ranks);
    for (int rank = 0; rank < pattern->ranks; rank++) {
        inputs[rank] = pattern_inputs(pattern, rank);
    }
    Row results = pattern_results(pattern);
    for (int order = 0; order < ORDERS; order++) {
        Row reduced = {.pattern = pattern};
        for (int column = 0; column < PATTERN_COLUMNS; column++) {
            reduced.bits[column] = reduce_in_random_order(pattern, inputs, column);
        }
        CHECK_THAT(differences(&reduced, &results) == 0, "%s depends on the order", name);
    }
    for (int rank = 0; rank < pattern->ranks && pattern->ranks > 1; rank++) {
        CHECK_THAT(differences(&inputs[rank], &results) > PATTERN_COLUMNS / 4, "%s: rank %d could do nothing", name,
                   rank);
    }
    for (int rank = 1; rank < pattern->ranks && pattern->ranks < 20; rank++) {
        CHECK_THAT(differences(&inputs[rank], &inputs[rank - 1]) > 0, "%s: rank %d repeats its neighbour", name, rank);
    }
}

static void test_known_bits(void) {
    static const struct {
        ncclDataType_t type;
        double value;
        uint64_t bits;
    } CASES[] = {
        {ncclFloat16, 1.0 / 3, 0x3555},         {ncclFloat16, 0x1p-24, 1},      {ncclFloat16, 2049, 0x6800},
        {ncclBfloat16, -1.0 / 3, 0xbeab},       {ncclFloat32, 0.1, 0x3dcccccd}, {ncclFloat32, -0.0, 0x80000000},
        {ncclFloat64, 0.1, 0x3fb999999999999a}, {ncclFloat8e4m3, 448, 0x7e},    {ncclFloat8e4m3, 1.97, 0x40},
        {ncclFloat8e5m2, 57344, 0x7b},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const ElementType *type = &ELEMENT_TYPES[CASES[i].type];
        CHECK_THAT(float_bits(type, CASES[i].value) == CASES[i].bits, "%s %g", type->name, CASES[i].value);
    }
}

static void test_positions(const ElementType *type) {
    enum { COUNT = 1000, SPLIT = 333 };
    char whole[COUNT * 8], other[COUNT * 8];
    size_t bytes = COUNT * type->bytes;
    Pattern pattern = {type, OP_NONE, 2, 1};
    Row row = pattern_inputs(&pattern, 0);
    row_write(&row, 0, COUNT, whole);

    row_write(&row, 0, SPLIT, other);
    row_write(&row, SPLIT, COUNT - SPLIT, other + SPLIT * type->bytes);
    CHECK_THAT(memcmp(whole, other, bytes) == 0, "%s depends on the chunks", type->name);

    for (size_t shift = 1; shift <= (size_t)1 << 33; shift *= 2) {
        row_write(&row, shift, COUNT, other);
        CHECK_THAT(memcmp(whole, other, bytes) != 0, "%s repeats after %zu elements", type->name, shift);
    }

    Row poison = row_inverted(&row);
    CHECK_THAT(differences(&row, &poison) == PATTERN_COLUMNS, "%s: an untouched element could pass", type->name);

    pattern.seed++;
    Row repeated = pattern_inputs(&pattern, 0);
    CHECK_THAT(differences(&row, &repeated) > PATTERN_COLUMNS * 9 / 10, "%s: stale data could pass", type->name);
}

int main(void) {
    static const int RANKS[] = {1, 2, 3, 4, 5, 7, 8, 9, 17, 64, MAX_RANKS};
    test_known_bits();
    for (const ElementType *type = ELEMENT_TYPES; type < ELEMENT_TYPES + TYPE_COUNT; type++) {
        test_positions(type);
        for (Op op = OP_SUM; op < OP_NONE; op++) {
            for (size_t i = 0; i < sizeof RANKS / sizeof *RANKS; i++) {
                test_reduction(&(Pattern){type, op, RANKS[i], i});
            }
        }
    }
}
