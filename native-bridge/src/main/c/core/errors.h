/* Failures that C has to report by itself. */
#pragma once

#include "core.h"

#include <stddef.h>

enum { MESSAGE_BYTES = 4096 };

enum failure { FAILURE_UNSUPPORTED, FAILURE_NO_ENGINE, FAILURE_INTERNAL };

/* Gives the API's code for this failure. The cause goes to ncclGetLastError, and to stderr if `print` says so. */
int fail_call(const struct api_function *function, enum failure failure, const char *cause, bool print);

VISIBLE void mocknccl_set_nccl_error(const char *text);
