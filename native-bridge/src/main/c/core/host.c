/* The C side of org.mocknccl.bridge.NativeHost. Java passes and receives only 64-bit integers. */
#include "linkage.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Copies the entries that fit, each with its terminator. Gives the size of all. */
VISIBLE size_t mocknccl_host_environment(char *entries, size_t capacity_bytes) {
    size_t total_bytes = 0;
    /* The array itself is null after clearenv. */
    for (char **slot = environ, *entry; slot && (entry = *slot); slot++) {
        size_t bytes = strlen(entry) + 1;
        if (total_bytes + bytes <= capacity_bytes) {
            memcpy(entries + total_bytes, entry, bytes);
        }
        total_bytes += bytes;
    }
    return total_bytes;
}

VISIBLE void mocknccl_host_set_default(const char *name, const char *value) {
    setenv(name, value, 0);
}

VISIBLE void mocknccl_host_name(char *name, size_t capacity_bytes) {
    gethostname(name, capacity_bytes);
}

VISIBLE int64_t mocknccl_host_thread_id(void) {
    return syscall(SYS_gettid);
}

VISIBLE void mocknccl_host_exit(int status) {
    _exit(status);
}

VISIBLE void mocknccl_host_write_stdout(const char *text, size_t bytes) {
    fwrite(text, 1, bytes, stdout);
    fflush(stdout);
}

VISIBLE void mocknccl_host_write_stderr(const char *text, size_t bytes) {
    while (bytes > 0) {
        ssize_t written = write(STDERR_FILENO, text, bytes);
        if (written > 0) {
            text += written;
            bytes -= written;
        } else if (errno != EINTR) {
            return;
        }
    }
}
