#!/bin/sh
# Builds the Rust library, and links it into `src`, where make runs this. Two variables serve development:
#
#   CORRCLUST_PROFILE      Cargo's profile; by default release
#   CORRCLUST_TARGET_DIR   the target folder of a checkout, whose compiled dependencies are then used
set -eu
command -v cargo >/dev/null || PATH="$PATH:$HOME/.cargo/bin"

fail() {
    echo "corrclust: $1" >&2
    exit 1
}
[ -f rust/Cargo.toml ] || fail "this folder lacks the Rust sources; install the tarball that scripts/r-tarball builds"
rustc --version || fail "building needs Rust; see https://rustup.rs"

profile="${CORRCLUST_PROFILE:-release}"
target="${CORRCLUST_TARGET_DIR:-$PWD/rust/target}"
packages=--package=corrclust-r
if [ -n "${CORRCLUST_TARGET_DIR:-}" ]; then
    # A checkout has compiled its dependencies with the features of the whole workspace, the Python module included.
    packages=--workspace
    export PYO3_NO_PYTHON=1 PYO3_BUILD_EXTENSION_MODULE=1
fi
cargo build --locked --lib "$packages" --profile "$profile" --manifest-path rust/Cargo.toml --target-dir "$target"

if [ "$profile" = dev ]; then folder=debug; else folder="$profile"; fi
ln -sf "$target/$folder/libcorrclust_r.a" .
