#include "cpu/stream.h"

bool opf_outgrows_cache(size_t bytes) {
    return bytes >= OPF_STREAM_BYTES;
}
