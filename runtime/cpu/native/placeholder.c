#include "core/call.h"

opf_status opf_placeholder_cpu(const opf_call *call, opf_error *error) {
    return OPF_REFUSE(error, "%s: it was not fed, and has no value of its own", call->op->name);
}
