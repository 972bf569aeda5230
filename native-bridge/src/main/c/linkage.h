#pragma once

/* Everything else is hidden. */
#define VISIBLE __attribute__((visibility("default")))

/* Reached with no call into the loader, so it is quick, and safe in a signal handler. Such space is scarce. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
