DRIVER_SOURCES := $(wildcard driver/*.c)

$(DIST)/bin/mock-coll-perf: $(DRIVER_SOURCES) $(wildcard driver/*.h) $(DIST_HEADERS) $(DIST_LIBS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -D_GNU_SOURCE -I$(DIST)/include $(DRIVER_SOURCES) -o $@ \
	    -L$(DIST)/lib -Wl,--enable-new-dtags,-rpath,'$$ORIGIN/../lib' -lnccl -lcudart -lm
