/* Reaches into the engine's JVM, to make it do what the engine does only by chance. */
#pragma once

#include "probe.h"

#include <jni.h>

static inline JNIEnv *attach_to_jvm(void) {
    __typeof__(JNI_GetCreatedJavaVMs) *created_vms =
        dlsym(dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD), "JNI_GetCreatedJavaVMs");
    JavaVM *vm;
    JNIEnv *env;
    OK(created_vms(&vm, 1, &(jsize){0}));
    OK((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL));
    return env;
}

/* The first arguments of a JNI call to a static method. */
#define STATIC_METHOD(env, class, name, type)                                                                          \
    env, (*env)->FindClass(env, class), (*env)->GetStaticMethodID(env, (*env)->FindClass(env, class), name, type)
