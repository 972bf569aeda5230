/*
 * What Java cannot do to the engine's sockets: keep them out of the program's children, and see that a peer's kernel
 * has stopped answering. Java shows nobody a descriptor, so we find it by its ports. Nor does Java say when it closes
 * one, so we remember the socket's inode beside the number.
 */
#include "linkage.h"

#include <dirent.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* By descriptor; 0 for one that was never ours. */
static ino_t *kept_inodes;
static int capacity;

/* 0 unless it is a socket. The fstat function would need glibc 2.33. */
static ino_t socket_inode(int fd) {
    struct stat status;
    return syscall(SYS_fstat, fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/* 0 if that end has no IP address. */
static int port_of(int fd, bool remote) {
    struct sockaddr_in6 address = {0}; /* The port is at the same place for IPv4. */
    socklen_t bytes = sizeof address;
    int result = remote ? getpeername(fd, &address, &bytes) : getsockname(fd, &address, &bytes);
    return result == 0 && (address.sin6_family == AF_INET || address.sin6_family == AF_INET6) ? ntohs(address.sin6_port)
                                                                                              : 0;
}

static int option_of(int fd, int option) {
    int value = 0;
    socklen_t bytes = sizeof value;
    getsockopt(fd, SOL_SOCKET, option, &value, &bytes);
    return value;
}

static bool has_ports(int fd, int local_port, int remote_port) {
    return port_of(fd, false) == local_port && port_of(fd, true) == remote_port &&
           option_of(fd, SO_TYPE) == SOCK_STREAM && (remote_port != 0 || option_of(fd, SO_ACCEPTCONN));
}

static void keep(int fd) {
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    pthread_mutex_lock(&lock);
    if (fd >= capacity) {
        int wanted = 2 * fd + 1;
        ino_t *grown = realloc(kept_inodes, wanted * sizeof *grown);
        if (grown) {
            memset(grown + capacity, 0, (wanted - capacity) * sizeof *grown);
            kept_inodes = grown;
            capacity = wanted;
        }
    }
    if (fd < capacity) {
        kept_inodes[fd] = socket_inode(fd);
    }
    pthread_mutex_unlock(&lock);
}

/* -1 for "." and "..". The strtol function would need glibc 2.38. */
static int descriptor_named(const char *name) {
    int fd = 0;
    for (; *name >= '0' && *name <= '9'; name++) {
        fd = fd * 10 + (*name - '0');
    }
    return *name ? -1 : fd;
}

VISIBLE void mocknccl_host_keep_socket(int64_t local_port, int64_t remote_port) {
    DIR *descriptors = local_port > 0 ? opendir("/proc/self/fd") : NULL;
    if (!descriptors) {
        return;
    }
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        int fd = descriptor_named(entry->d_name);
        if (fd >= 0 && has_ports(fd, (int)local_port, (int)remote_port)) {
            keep(fd);
        }
    }
    closedir(descriptors);
}

/*
 * The kernel of a stopped process answers every probe of its closed window, which resets the count. TCP_USER_TIMEOUT
 * would end such a connection too.
 */
static bool is_silent(int fd, int64_t limit_ms) {
    struct tcp_info info;
    return getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0 &&
           info.tcpi_last_ack_recv >= limit_ms && (info.tcpi_retransmits > 1 || info.tcpi_probes > 1);
}

VISIBLE void mocknccl_host_end_silent_sockets(int64_t limit_ms) {
    pthread_mutex_lock(&lock);
    for (int fd = 0; fd < capacity; fd++) {
        if (kept_inodes[fd] != 0 && is_silent(fd, limit_ms)) {
            /* The number may pass to a socket of the program's at any moment, but a copy stays what it is. */
            int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
            if (socket_inode(copy) == kept_inodes[fd]) {
                shutdown(copy, SHUT_RDWR);
            }
            close(copy);
        }
    }
    pthread_mutex_unlock(&lock);
}

static void before_fork(void) {
    pthread_mutex_lock(&lock);
}

static void in_parent(void) {
    pthread_mutex_unlock(&lock);
}

static void in_child(void) {
    for (int fd = 0; fd < capacity; fd++) {
        if (kept_inodes[fd] != 0 && kept_inodes[fd] == socket_inode(fd)) {
            close(fd);
        }
    }
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_for_fork(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}
