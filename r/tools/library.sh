#!/bin/sh
# Puts libperfecta_r.a into src/, from which it is run.
set -eu

if [ -n "${PERFECTA_R_LIBRARY:-}" ]; then
    exec cp "$PERFECTA_R_LIBRARY" libperfecta_r.a
fi

PATH=$PATH:$HOME/.cargo/bin
if ! command -v cargo >/dev/null; then
    echo "perfecta is written in Rust, and needs cargo to be installed: see https://rustup.rs" >&2
    exit 1
fi
cargo --version
rustc --version

src=$PWD
if [ -f ../../crates/perfecta-r/Cargo.toml ]; then
    # A checkout, whose cache of builds is kept.
    cd ../..
    target=${CARGO_TARGET_DIR:-target}
    set -- --locked
else
    # R CMD build has followed the links in rust/, and so copied the crates there.
    cd rust
    target=$src/rust/target
    trap 'cd "$src/rust" && rm -rf target vendor home' EXIT
    if [ -f vendor.tar.xz ]; then
        tar -xJf vendor.tar.xz
        export CARGO_HOME="$src/rust/home"
        set -- --offline --config 'source.crates-io.replace-with="vendor"' --config 'source.vendor.directory="vendor"'
    fi
    # CRAN allows two cores.
    set -- "$@" --jobs "${CARGO_BUILD_JOBS:-2}"
fi
cargo build --release --package perfecta-r --target-dir "$target" "$@"
cp "$target/release/libperfecta_r.a" "$src"
