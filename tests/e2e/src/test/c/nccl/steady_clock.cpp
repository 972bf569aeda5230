/* Times AllReduce as nccl-tests does, with its own clock and a polling loop. Prints microseconds per call, by round. */
#include "ranks.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <sys/syscall.h>

using std::chrono::milliseconds;
using std::chrono::steady_clock;

/* Straight from the kernel, past the preloaded clock. */
static long long real_ms() {
    timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static double time_us(const Rank &self, size_t bytes, int calls) {
    auto start = steady_clock::now();
    for (int call = 0; call < calls; call++) {
        OK(ncclAllReduce(self.buffer, self.buffer, bytes / 4, ncclInt32, ncclSum, self.comm, self.stream));
    }
    cudaError_t status;
    while ((status = cudaStreamQuery(self.stream)) == cudaErrorNotReady) {
        OK(state_of(self.comm));
        std::this_thread::yield();
    }
    OK(status);
    return std::chrono::duration<double, std::micro>(steady_clock::now() - start).count() / calls;
}

int main(int argc, char **argv) {
    Rank self = init_from_environment();
    for (int arg = 1; arg < argc; arg++) {
        for (int round = 0; round < 5; round++) {
            printf("%s %.3f\n", argv[arg], time_us(self, strtoul(argv[arg], nullptr, 10), 20));
        }
    }
    /* By now the clock is far behind the real one, so a deadline that was not converted would have passed already. */
    long long began_ms = real_ms();
    std::this_thread::sleep_until(steady_clock::now() + milliseconds(100));
    std::mutex mutex;
    std::unique_lock<std::mutex> lock(mutex);
    std::condition_variable().wait_for(lock, milliseconds(100), [] { return false; });
    CHECK(real_ms() - began_ms >= 199);
    OK(ncclCommDestroy(self.comm));
}
