/* The C side of org.mocknccl.bridge.NativeHost. Java passes and receives only 64-bit integers. */
#include "linkage.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

VISIBLE char **mocknccl_host_environment(void) {
    return environ;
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
