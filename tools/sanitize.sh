#!/bin/sh
# Usage: sanitize.sh PYTHON [the fuzzer's options]
# Builds the engine in build/sanitize, with bounds checks, AddressSanitizer and UBSan, and runs the fuzzer on that.
set -eu
python=$1
shift
export CC="${CC:-gcc}"
runtime=$($CC -print-file-name=libasan.so 2>/dev/null || true)
if [ ! -f "$runtime" ]; then
    echo "This needs gcc and its AddressSanitizer library, on Linux (Debian: apt-get install gcc)." >&2
    exit 1
fi
MAINFRAME_ECS_SANITIZED=1 "$python" setup.py --quiet build --build-base build/sanitize --build-lib build/sanitize/lib

# Python is not built with the sanitizer, so that is loaded first, with the C++ library whose exceptions it wraps.
# Python's own allocator would hide small objects from it. Python frees little at exit, so leaks are not looked for.
# Refusing large allocations keeps absurd sizes quick, and tries the paths that handle a lack of memory.
LD_PRELOAD="$runtime $($CC -print-file-name=libstdc++.so.6)" \
PYTHONMALLOC=malloc \
ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=64:hard_rss_limit_mb=6144:malloc_context_size=8 \
UBSAN_OPTIONS=print_stacktrace=1 \
PYTHONPATH="$PWD/build/sanitize/lib:$PWD/tools" \
    exec "$python" -P -m fuzz "$@"
