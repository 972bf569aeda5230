/* The JVM gets its own faults, and the program all others. */
#include "probe_jvm.h"

#include <setjmp.h>
#include <sys/resource.h>

static int *volatile nowhere = (int *)24;
static sigjmp_buf recovery;
static volatile int faults_seen;

static void recover(int number) {
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    CHECK(sigismember(&mask, number));
    faults_seen++;
    siglongjmp(recovery, 1);
}

static void recover_with_info(int number, siginfo_t *info, void *context) {
    CHECK(info->si_addr == nowhere && context);
    recover(number);
}

/* HotSpot finds a null array by reading through it. */
static void fault_in_java(void) {
    JNIEnv *env = attach_to_jvm();
    (*env)->CallStaticObjectMethod(STATIC_METHOD(env, "java/lang/String", "valueOf", "([C)Ljava/lang/String;"), NULL);
    CHECK((*env)->ExceptionCheck(env));
}

static void fault_on_both_sides(void) {
    on_thread(fault_in_java, 1024);
    CHECK_EQUAL(faults_seen, 0);
    if (sigsetjmp(recovery, 1) == 0) {
        *nowhere = 1;
    }
    CHECK_EQUAL(faults_seen, 1);
    on_thread(fault_in_java, 1024);
    use_engine();
}

static void install_handler(void) {
    struct sigaction previous;
    OK(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = recover_with_info, .sa_flags = SA_SIGINFO}, &previous));
    CHECK(previous.sa_handler == SIG_DFL);
}

static void handler_before_start(void) {
    install_handler();
    use_engine();
    fault_on_both_sides();
}

static void handler_after_start(void) {
    use_engine();
    install_handler();
    fault_on_both_sides();
}

static void signal_after_start(void) {
    use_engine();
    CHECK(signal(SIGSEGV, recover) == SIG_DFL);
    fault_on_both_sides();
    CHECK(signal(SIGSEGV, SIG_DFL) == recover);
    on_thread(fault_in_java, 1024);
}

static int recurse(int depth) {
    volatile char frame[512];
    frame[0] = (char)depth;
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void overflow_stack(void) {
    static char spare[1 << 16];
    use_engine();
    OK(sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL));
    OK(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK}, NULL));
    if (sigsetjmp(recovery, 1) == 0) {
        recurse(0);
    }
    CHECK_EQUAL(faults_seen, 1);
    use_engine();
}

static void stack_overflow_is_the_programs(void) {
    on_thread(overflow_stack, 1024);
}

static void start_without_core_dump(void) {
    OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    use_engine();
}

static void plain_segfault(void) {
    start_without_core_dump();
    *nowhere = 1;
}

static void sent_segfault(void) {
    start_without_core_dump();
    raise(SIGSEGV);
}

static void count_once(int number) {
    CHECK(number == SIGSEGV && faults_seen++ == 0);
}

static void one_shot_handler(void) {
    OK(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = count_once, .sa_flags = SA_RESETHAND}, NULL));
    plain_segfault();
}

RUN_CASES(CASE(handler_before_start), CASE(handler_after_start), CASE(signal_after_start),
          CASE(stack_overflow_is_the_programs), CASE(plain_segfault), CASE(sent_segfault), CASE(one_shot_handler))
