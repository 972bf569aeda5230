/* An assertion that carries on, so that one run shows every failure. */
#ifndef DRIVER_TEST_EXPECT_H
#define DRIVER_TEST_EXPECT_H

#include <stdio.h>

static int failures;

#define EXPECT(condition, ...)                                                                                         \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            failures++;                                                                                                \
            printf("%s:%d: %s is false: ", __FILE__, __LINE__, #condition);                                            \
            printf(__VA_ARGS__);                                                                                       \
            printf("\n");                                                                                              \
        }                                                                                                              \
    } while (0)

#endif
