/* Numbers from the command line and the environment, and the message that refuses them. */
#ifndef DRIVER_PARSE_H
#define DRIVER_PARSE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char text[512];
} Problem;

/* Describes the problem and returns false. */
bool refuse(Problem *problem, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `what` names the flag or variable in the message. */
bool parse_int(const char *what, const char *text, int min, int max, int *value, Problem *problem);

/* Bytes, such as 4096, 128M or 1.5GiB. K, M and G are powers of 1024. */
bool parse_size(const char *what, const char *text, size_t *bytes, Problem *problem);

#endif
