/*
 * A library that exists to load libjvm, and to get a word in before libjvm's constructors: it is linked to be
 * initialised first. Those constructors register destructors, and exit would run them under the feet of the JVM's
 * threads; the next garbage collection then crashes the program.
 */
#include "core/jvm_sandbox.h"

#include <jni.h>

#pragma weak JNI_CreateJavaVM

__attribute__((constructor)) static void before_libjvm(void) {
    mocknccl_cancel_destructors_of(JNI_CreateJavaVM);
}
