#include "parse.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Beyond any device, and far enough below SIZE_MAX that sums of sizes cannot overflow. */
#define MAX_SIZE_BYTES 0x1p50

bool refuse(Problem *problem, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->text, sizeof problem->text, format, arguments);
    va_end(arguments);
    return false;
}

bool parse_int(const char *what, const char *text, int min, int max, int *value, Problem *problem) {
    char *end;
    long long parsed = strtoll(text, &end, 10);
    if (end != text && *end == '\0' && parsed >= min && parsed <= max) {
        *value = (int)parsed;
        return true;
    }
    if (max == INT_MAX && parsed <= max) {
        return refuse(problem, "%s must be a whole number of at least %d, not '%s'", what, min, text);
    }
    return refuse(problem, "%s must be a whole number from %d to %d, not '%s'", what, min, max, text);
}

bool parse_size(const char *what, const char *text, size_t *bytes, Problem *problem) {
    static const char PREFIXES[] = "KMG";
    char *unit;
    double size = strtod(text, &unit);
    const char *prefix = *unit ? strchr(PREFIXES, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        size = ldexp(size, 10 * (int)(prefix - PREFIXES + 1));
        unit += strcasecmp(unit + 1, "iB") == 0 ? 2 : 1;
    }
    if (!isdigit((unsigned char)text[0]) || (*unit && strcasecmp(unit, "B") != 0)) {
        return refuse(problem, "%s must be a size such as 4096, 64K, 128M or 1G, not '%s'", what, text);
    }
    if (size > MAX_SIZE_BYTES) {
        return refuse(problem, "%s is too large: '%s'", what, text);
    }
    *bytes = (size_t)size;
    return true;
}
