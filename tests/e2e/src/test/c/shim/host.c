/* Drives the engine's view of the process, org.mocknccl.bridge.NativeHost. */
#include "probe_jvm.h"

#include <sys/syscall.h>

#define STRING "Ljava/lang/String;"
#define METHOD(object, name, type)                                                                                     \
    env, object, (*env)->GetMethodID(env, (*env)->GetObjectClass(env, object), name, type)

static JNIEnv *env;
static jobject host;

static void open_host(void) {
    use_engine();
    env = attach_to_jvm();
    jclass class = (*env)->FindClass(env, "org/mocknccl/bridge/NativeHost");
    host = (*env)->NewObject(env, class, (*env)->GetMethodID(env, class, "<init>", "()V"));
}

static jstring java(const char *text) {
    return (*env)->NewStringUTF(env, text);
}

static const char *text_of(jstring string) {
    return string ? (*env)->GetStringUTFChars(env, string, NULL) : NULL;
}

static const char *variable(const char *name) {
    jobject map = (*env)->CallObjectMethod(METHOD(host, "environment", "()Ljava/util/Map;"));
    return text_of((*env)->CallObjectMethod(METHOD(map, "get", "(Ljava/lang/Object;)Ljava/lang/Object;"), java(name)));
}

static void environment(void) {
    open_host();
    OK(setenv("LATE", "a=b", 1));
    CHECK_TEXT(variable("LATE"), "a=b");
    (*env)->CallVoidMethod(METHOD(host, "setEnvironmentDefault", "(" STRING STRING ")V"), java("LATE"), java("c"));
    (*env)->CallVoidMethod(METHOD(host, "setEnvironmentDefault", "(" STRING STRING ")V"), java("NEW"), java("d"));
    CHECK_TEXT(getenv("LATE"), "a=b");
    CHECK_TEXT(getenv("NEW"), "d");
    OK(clearenv());
    CHECK(!variable("LATE") && !(*env)->ExceptionCheck(env));
}

static void identity(void) {
    open_host();
    char name[256];
    OK(gethostname(name, sizeof name));
    CHECK_TEXT(text_of((*env)->CallObjectMethod(METHOD(host, "hostName", "()" STRING))), name);
    CHECK_EQUAL((*env)->CallIntMethod(METHOD(host, "threadId", "()I")), syscall(SYS_gettid));
}

static void output(void) {
    open_host();
    printf("program, ");
    (*env)->CallVoidMethod(METHOD(host, "writeStdout", "(" STRING ")V"), java("then engine"));
    (*env)->CallVoidMethod(METHOD(host, "writeStderr", "(" STRING ")V"), java("on stderr"));
    _exit(0);
}

static void add_after_reentering(long first, int second, long *sum) {
    use_engine();
    *sum = first + second;
}

static void callback(void) {
    open_host();
    long sum = 0;
    (*env)->CallVoidMethod(METHOD(host, "call", "(JJJJ)V"), add_after_reentering, 40L, 2L, &sum);
    CHECK_EQUAL(sum, 42);
}

static void names_are_never_cached(void) {
    open_host();
    OK((*env)->CallStaticIntMethod(STATIC_METHOD(env, "sun/net/InetAddressCachePolicy", "get", "()I")));
    OK((*env)->CallStaticIntMethod(STATIC_METHOD(env, "sun/net/InetAddressCachePolicy", "getNegative", "()I")));
}

RUN_CASES(CASE(environment), CASE(identity), CASE(output), CASE(callback), CASE(names_are_never_cached))
