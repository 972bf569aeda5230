/*
 * Sends the program's requests for fault handlers to core/faults.c. This is in every front and not in the core, since
 * the loader searches a program's own libraries before libc, and their dependencies after it.
 */
#include "core/core.h"

VISIBLE int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
    return mocknccl_sigaction(number, action, previous);
}

static sighandler_t set_fault_handler(int number, sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction previous;
    return mocknccl_sigaction(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

/* ssignal and sysv_signal are glibc's other names for the two functions that we hide. */

VISIBLE sighandler_t signal(int number, sighandler_t handler) {
    return is_fault_signal(number) ? set_fault_handler(number, handler, SA_RESTART) : ssignal(number, handler);
}

/* What signal means in a program compiled as strict ISO C. */
VISIBLE sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return is_fault_signal(number) ? set_fault_handler(number, handler, SA_RESETHAND | SA_NODEFER)
                                   : sysv_signal(number, handler);
}
