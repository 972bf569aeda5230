/* An assertion with a message of its own, for checks that run in loops. */
#pragma once

#include "../check.h"

#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : FAIL(__VA_ARGS__))
