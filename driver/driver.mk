DRIVER_SOURCES := $(wildcard driver/*.c) packaging/old_glibc_start.c

# -z now, or the first row would time the dynamic linker too.
$(DIST)/bin/mock-coll-perf: $(DRIVER_SOURCES) $(wildcard driver/*.h) $(DIST_HEADERS) $(DIST_LIBS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -D_GNU_SOURCE -I$(DIST)/include $(DRIVER_SOURCES) -o $@ -Wl,--wrap=__libc_start_main \
	    -Wl,-z,now -L$(DIST)/lib -Wl,--enable-new-dtags,-rpath,'$$ORIGIN/../lib' -lnccl -lcudart -lm
