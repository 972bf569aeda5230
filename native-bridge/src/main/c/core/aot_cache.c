#include "aot_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define FINGERPRINT_FILE AOT_CACHE ".jars"

/* FNV-1a by whole words, with a shift so that high bits reach low ones. It only has to notice accidents. */
static uint64_t hash_file(int fd) {
    uint64_t hash = 0xcbf29ce484222325;
    uint64_t words[8192] = {0};
    for (ssize_t bytes; (bytes = read(fd, words, sizeof words)) > 0;) {
        for (ssize_t i = 0; i < (bytes + 7) / 8; i++) {
            hash = (hash ^ words[i]) * 0x100000001b3;
            hash ^= hash >> 32;
        }
    }
    return hash;
}

static int open_in(const char *lib_directory, const char *name, int flags) {
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/%s", lib_directory, name);
    return open(path, flags | O_CLOEXEC, 0644);
}

/* A sum, since a directory lists its files in any order. */
static uint64_t fingerprint(const char *lib_directory) {
    DIR *directory = fdopendir(open_in(lib_directory, "mocknccl", O_RDONLY | O_DIRECTORY));
    if (!directory) {
        return 0;
    }
    uint64_t sum = 0;
    for (struct dirent *entry; (entry = readdir(directory));) {
        int fd =
            fnmatch("*.jar", entry->d_name, 0) ? -1 : openat(dirfd(directory), entry->d_name, O_RDONLY | O_CLOEXEC);
        if (fd >= 0) {
            sum += hash_file(fd);
            close(fd);
        }
    }
    closedir(directory);
    return sum;
}

bool aot_cache_is_current(const char *lib_directory) {
    int fd = open_in(lib_directory, FINGERPRINT_FILE, O_RDONLY);
    if (fd < 0) {
        return false;
    }
    uint64_t recorded;
    bool current = read(fd, &recorded, sizeof recorded) == sizeof recorded && recorded == fingerprint(lib_directory);
    close(fd);
    return current;
}

void mocknccl_aot_cache_record(const char *lib_directory) {
    uint64_t current = fingerprint(lib_directory);
    int fd = open_in(lib_directory, FINGERPRINT_FILE, O_WRONLY | O_CREAT | O_TRUNC);
    if (write(fd, &current, sizeof current) != sizeof current) {
        perror(FINGERPRINT_FILE);
    }
    close(fd);
}
