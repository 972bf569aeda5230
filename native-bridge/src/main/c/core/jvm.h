#pragma once

#include <jni.h>
#include <stdbool.h>

#define BRIDGE_JAR "mocknccl/mocknccl-native-bridge.jar"

struct jvm {
    JavaVM *vm;
    JNIEnv *env;
    bool is_ours;
};

/* Joins the program's JVM, or else creates one, and attaches this thread. On failure it has called engine_fail. */
bool jvm_obtain(const char *lib_directory, struct jvm *jvm);
