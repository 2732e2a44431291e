#!/usr/bin/env bash
# Builds the parsers with libFuzzer, AddressSanitizer and UBSan, and fuzzes one target after another.
#
#   tests/fuzz/run.sh [SECONDS FOR EACH [TARGET...]]
#
# Run tests/run.sh first: it installs the rest. Corpora, logs and failing inputs stay in build/fuzz.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../../jobs/setup.sh"
cd "$root"

has_libfuzzer() {
    compgen -G "$(clang --print-runtime-dir)/libclang_rt.fuzzer*"
}

need clang command -v clang
need libclang-rt-dev has_libfuzzer
install_missing
build build/fuzz fuzzer -DDROVE_TESTS=ON -DDROVE_SANITIZE=fuzzer-no-link,address,undefined -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_{C_COMPILER=clang,CXX_COMPILER=clang++} -DCMAKE_{C,CXX}_FLAGS="-O1 -gline-tables-only"
cd build/fuzz

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(./fuzzer)
status=0
for target in "${targets[@]}"; do
    mkdir -p "corpus/$target"
    if DROVE_FUZZ_TARGET=$target DROVE_FUZZ_SEEDS=corpus/$target ./fuzzer "corpus/$target" -max_len=1024 -timeout=10 \
        -max_total_time="$seconds" -artifact_prefix="$target-" >"$target.log" 2>&1; then
        echo "$target: $(tail -n 1 "$target.log")"
    else
        grep -vE '^(#[0-9]|INFO|\s*NEW_FUNC)' "$target.log"
        echo "$target: FAILED. To repeat it: cd build/fuzz; DROVE_FUZZ_TARGET=$target ./fuzzer THE_FILE_ABOVE"
        status=1
    fi
done
((status == 0))
