/* Running a kernel that reads only dense inputs on ones that are strided or broadcast. */
#ifndef OPF_CPU_GATHER_H
#define OPF_CPU_GATHER_H

#include "core/call.h"

/* Calls run with a copy of the call, in which the views of such inputs are of dense copies. */
opf_status opf_run_gathered(const opf_call *call, opf_status (*run)(const opf_call *, opf_error *),
                            opf_error *error);

#endif
