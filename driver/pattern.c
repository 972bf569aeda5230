#include "pattern.h"

#include "random.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* A column's own random numbers; those from zero up belong to the ranks. */
enum { LEADER = -1, SIGN = -2, MAGNITUDE = -3 };

static uint64_t draw(const Pattern *column, int which) {
    return random_at(column->seed, (uint64_t)which);
}

/* A column is described as its pattern is, with a seed of its own. */
static Pattern column_of(const Pattern *pattern, int index) {
    Pattern column = *pattern;
    column.seed = random_at(~pattern->seed, (uint64_t)index);
    return column;
}

/* A rank's place in a column, counted from a rank that the column picks. Special roles go to the first places. */
static int place_of(const Pattern *column, int rank) {
    uint64_t ranks = (uint64_t)column->ranks;
    return (int)((draw(column, LEADER) % ranks + (uint64_t)rank) % ranks);
}

/* For max and min: a number from 0 to `span`. Place 0 holds the only extreme. */
static uint64_t contender(const Pattern *column, int place, int rank, uint64_t span) {
    uint64_t best = 1 + draw(column, MAGNITUDE) % span;
    uint64_t score = place == 0 ? best : draw(column, rank) % best;
    return column->op == OP_MAX ? score : span - score;
}

/* Integers wrap, which is exact in any order, so inputs use their whole width. */

static uint64_t all_bits(const ElementType *type) {
    return UINT64_MAX >> (64 - 8 * type->bytes);
}

static uint64_t sign_bit(const ElementType *type) {
    return type->kind == SIGNED_INTEGER ? all_bits(type) / 2 + 1 : 0;
}

static uint64_t integer_extreme(const Pattern *column, int place, int rank) {
    return contender(column, place, rank, all_bits(column->type)) ^ sign_bit(column->type);
}

static uint64_t integer_input(const Pattern *column, int rank) {
    switch (column->op) {
    case OP_MAX:
    case OP_MIN:
        return integer_extreme(column, place_of(column, rank), rank);
    case OP_PROD:
        return draw(column, rank) | 1; /* even factors would soon give zero */
    default:
        return draw(column, rank);
    }
}

static uint64_t integer_quotient(const ElementType *type, uint64_t bits, int divisor) {
    if (bits & sign_bit(type)) {
        return -((-bits & all_bits(type)) / (uint64_t)divisor);
    }
    return (bits & all_bits(type)) / (uint64_t)divisor;
}

static uint64_t integer_result(const Pattern *column) {
    if (column->op == OP_MAX || column->op == OP_MIN) {
        return integer_extreme(column, 0, 0);
    }
    uint64_t result = column->op == OP_PROD ? 1 : 0;
    for (int rank = 0; rank < column->ranks; rank++) {
        uint64_t input = integer_input(column, rank);
        if (column->op == OP_PROD) {
            result *= input;
        } else {
            result += column->op == OP_MULSUM ? input * pattern_scalar(column->type, rank) : input;
        }
    }
    return column->op == OP_AVG ? integer_quotient(column->type, result, column->ranks) : result;
}

/* Floats round, so inputs are chosen such that every subset of them reduces exactly. */

/* The type holds every integer up to this one. */
static uint64_t exact_limit(const ElementType *type) {
    return (uint64_t)2 << type->fraction_bits;
}

static double sign_from(uint64_t random) {
    return random >> 63 ? -1 : 1;
}

static double float_scalar(int rank) {
    static const double SCALARS[] = {2, -1, 0.5};
    return SCALARS[rank % 3];
}

/* Integers of one sign that total at most the limit. In a narrow type only the first few places have a share. */
static double summand(const Pattern *column, int place, int rank) {
    uint64_t limit = exact_limit(column->type);
    uint64_t shares = (uint64_t)column->ranks < limit / 2 ? (uint64_t)column->ranks : limit / 2;
    if ((uint64_t)place >= shares) {
        return 0;
    }
    return sign_from(draw(column, SIGN)) * (double)(1 + draw(column, rank) % (limit / shares));
}

/* One integer, a two, a half and ones, each with a sign of its own. */
static double factor(const Pattern *column, int place, int rank) {
    double integer = (double)(1 + draw(column, MAGNITUDE) % exact_limit(column->type));
    return sign_from(draw(column, rank)) * (place == 0 ? integer : place == 1 ? 2 : place == 2 ? 0.5 : 1);
}

/* NCCL scales each input by a rounded 1/n, which fills the significand. Only 2x - x, for a power of two, stays exact.
 */
static double averaged(const Pattern *column, int place) {
    double x = ldexp(sign_from(draw(column, SIGN)), (int)(draw(column, MAGNITUDE) % 6));
    return place == 0 ? 2 * x : place == 1 ? -x : 0;
}

static double float_extreme(const Pattern *column, int place, int rank) {
    uint64_t limit = exact_limit(column->type);
    return (double)((int64_t)contender(column, place, rank, 2 * limit) - (int64_t)limit);
}

static double float_input(const Pattern *column, int rank) {
    int place = place_of(column, rank);
    switch (column->op) {
    case OP_PROD:
        return factor(column, place, rank);
    case OP_MAX:
    case OP_MIN:
        return float_extreme(column, place, rank);
    case OP_AVG:
        return averaged(column, place);
    case OP_MULSUM:
        return summand(column, place, rank) / float_scalar(rank);
    default:
        return summand(column, place, rank);
    }
}

static double float_result(const Pattern *column) {
    if (column->op == OP_MAX || column->op == OP_MIN) {
        return float_extreme(column, 0, 0);
    }
    double reciprocal = 1.0 / column->ranks;
    double weight = float_round(column->type, column->type->bytes == sizeof(double) ? reciprocal : (float)reciprocal);
    double result = column->op == OP_PROD ? 1 : 0;
    for (int rank = 0; rank < column->ranks; rank++) {
        double input = float_input(column, rank);
        if (column->op == OP_PROD) {
            result *= input;
        } else {
            result += input * (column->op == OP_AVG ? weight : column->op == OP_MULSUM ? float_scalar(rank) : 1);
        }
    }
    return result;
}

Row pattern_inputs(const Pattern *pattern, int rank) {
    Row row = {.pattern = pattern};
    bool any_bits = pattern->type->kind != FLOATING_POINT || pattern->op == OP_NONE;
    for (int i = 0; i < PATTERN_COLUMNS; i++) {
        Pattern column = column_of(pattern, i);
        row.bits[i] = any_bits ? integer_input(&column, rank) : float_bits(column.type, float_input(&column, rank));
    }
    return row;
}

Row pattern_results(const Pattern *pattern) {
    Row row = {.pattern = pattern};
    bool is_float = pattern->type->kind == FLOATING_POINT;
    for (int i = 0; i < PATTERN_COLUMNS; i++) {
        Pattern column = column_of(pattern, i);
        row.bits[i] = is_float ? float_bits(column.type, float_result(&column)) : integer_result(&column);
    }
    return row;
}

uint64_t pattern_scalar(const ElementType *type, int rank) {
    return type->kind == FLOATING_POINT ? float_bits(type, float_scalar(rank)) : 2 * (uint64_t)rank + 3;
}

Row row_inverted(const Row *row) {
    Row inverted = *row;
    for (int i = 0; i < PATTERN_COLUMNS; i++) {
        inverted.bits[i] = ~row->bits[i];
    }
    return inverted;
}

/* Each byte of a random number picks the column of one position. CUDA's hosts are all little-endian. */
static inline void write_elements(const Row *row, size_t first, size_t count, char *out, size_t element_bytes) {
    uint64_t picks = random_at(row->pattern->seed, first / 8) >> (first % 8 * 8);
    for (size_t position = first; position < first + count; position++, picks >>= 8, out += element_bytes) {
        if (position % 8 == 0) {
            picks = random_at(row->pattern->seed, position / 8);
        }
        memcpy(out, &row->bits[picks & 0xff], element_bytes);
    }
}

void row_write(const Row *row, size_t first, size_t count, void *out) {
    /* With a constant size, each memcpy compiles to one store. */
    switch (row->pattern->type->bytes) {
    case 1:
        write_elements(row, first, count, out, 1);
        break;
    case 2:
        write_elements(row, first, count, out, 2);
        break;
    case 4:
        write_elements(row, first, count, out, 4);
        break;
    default:
        write_elements(row, first, count, out, 8);
    }
}
