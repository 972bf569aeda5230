/* The threads that call us. */
#pragma once

#include <stdbool.h>

/* Whether this is a thread of the program that the JVM knows, and that is not inside a call now. */
bool caller_is_between_calls(void);
