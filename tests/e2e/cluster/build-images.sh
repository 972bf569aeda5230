#!/bin/bash
# Builds the Dockerfile, and a user's image to inject into, with no Docker and no registry. It needs root, buildah, and
# build/dist to link against. It writes mocknccl:local and user-program:local as archives into OUTPUT.
#
# Usage: build-images.sh OUTPUT DEBIAN_ROOT OLD_SYSROOT
#
# DEBIAN_ROOT stands in for the Dockerfile's Debian images, and JAVA_HOME for the JDK's. OLD_SYSROOT has the oldest
# glibc that we support, in lib64.
set -euo pipefail
output=$(realpath "${1:?}") debian_root=$(realpath "${2:?}") old_sysroot=$(realpath "${3:?}")
cd "$(dirname "$0")/../../.."
work=$(mktemp -d)

buildah() { command buildah --root "$work/storage" --runroot "$work/run" "$@"; }

clean_up() {
  buildah rm --all >/dev/null
  # The overlay driver may leave its directory mounted.
  umount "$work/storage/overlay" 2>/dev/null || true
  rm -rf --one-file-system "$work"
}
trap clean_up EXIT

# image_of NAME DIRECTORY PATH_IN_IMAGE
image_of() {
  local container
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$2" "$3"
  buildah commit --quiet --rm "$container" "$1" >/dev/null
}

build_our_image() {
  image_of debian "$debian_root" /
  cp -RL "${JAVA_HOME:?}" "$work/jdk"
  image_of jdk "$work/jdk" /opt/java/openjdk
  mkdir -p "$HOME/.m2"
  buildah build --pull-never --isolation chroot --volume "$HOME/.m2:/root/.m2" --tag mocknccl:local \
    --build-arg BUILD_IMAGE=debian --build-arg RUNTIME_IMAGE=debian --build-arg JDK_IMAGE=jdk .
}

# One program and an old glibc: no shell, no NCCL and nothing of ours.
build_user_image() {
  local root=$work/user
  mkdir -p "$root/lib64"
  cp -P "$old_sysroot"/lib64/{ld,libc,libdl,libm,libnss_dns,libnss_files,libpthread,libresolv,librt}[-.]* "$root/lib64"
  ln -s lib64 "$root/lib"
  cc -Wall -Wextra -Werror -Ibuild/dist/include tests/e2e/cluster/user_program.c packaging/old_glibc_start.c \
    -Wl,--wrap=__libc_start_main -Lbuild/dist/lib -lnccl -lcudart -o "$root/user-program"
  image_of user-program:local "$root" /
}

build_our_image
build_user_image
for name in mocknccl user-program; do
  buildah push --quiet "$name:local" "docker-archive:$output/$name.tar:$name:local"
done
