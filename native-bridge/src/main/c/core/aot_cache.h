/*
 * HotSpot 25 uses an AOT cache without looking at the jars, and would run old classes out of a stale one. So the
 * training run records a fingerprint of their contents, which also holds however the tree is copied.
 */
#pragma once

#include "linkage.h"

#include <stdbool.h>

#define AOT_CACHE "mocknccl/bridge.aot"

bool aot_cache_is_current(const char *lib_directory);

/* For the training run. If this fails, the cache is never used. */
VISIBLE void mocknccl_aot_cache_record(const char *lib_directory);
