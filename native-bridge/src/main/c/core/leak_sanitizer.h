#pragma once

#include <stdbool.h>

/* If the program has LeakSanitizer, keeps it from looking into one of the JVM's libraries. False if that fails. */
bool leak_sanitizer_exempt(void *library);
