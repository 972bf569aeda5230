# make dist, install, image and kind-e2e.

VERSION := $(shell sed -n '/<version>/{s/.*<version>\(.*\)<.*/\1/p;q;}' pom.xml)
PACKAGE := mocknccl-$(VERSION)-linux-$(shell uname -m)
TARBALL := $(BUILD)/$(PACKAGE).tar.gz
IMAGE ?= mocknccl:$(VERSION)
DOCKER ?= docker
# Not /usr/local, where the libraries would stand in for NVIDIA's in every program on the machine.
PREFIX ?= /opt/mocknccl

.PHONY: dist install image kind-e2e

# packaging/tree mirrors the installed tree.
PACKAGING_FILES := $(patsubst packaging/tree/%,$(DIST)/%,$(shell find packaging/tree -type f))
all: $(PACKAGING_FILES)

$(PACKAGING_FILES): $(DIST)/%: packaging/tree/% pom.xml
	mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

# Readable by everyone, whatever the builder's umask.
ARCHIVE = tar -c -C $(DIST) --sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,a+rX,go-w

dist: all
	$(ARCHIVE) -z -f $(TARBALL) --transform 's,^\.,$(PACKAGE),S' .
	echo "$(TARBALL), for glibc $$(packaging/oldest-glibc $(DIST)) or later"

# An earlier release's jars must go, or they would stay on the class path.
install: export TARGET = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
install: all
	[ -n "$(strip $(PREFIX))" ] || { echo "PREFIX is empty" >&2; exit 1; }
	[ ! "$$TARGET" -ef $(DIST) ] || { echo "PREFIX is the tree that would be installed" >&2; exit 1; }
	umask 022 && mkdir -p "$$TARGET"
	rm -rf "$$TARGET/lib/mocknccl"
	$(ARCHIVE) $(notdir $(wildcard $(DIST)/*)) | \
	    tar -x -C "$$TARGET" --same-permissions --no-same-owner --no-overwrite-dir --keep-directory-symlink
	echo "Installed $$TARGET/bin/mocknccl"

image:
	$(call need,$(firstword $(DOCKER)),docker.io)
	$(DOCKER) build $(IMAGE_FLAGS) -t $(IMAGE) .

kind-e2e: image
	tests/e2e/cluster/on-kind.sh $(IMAGE)
