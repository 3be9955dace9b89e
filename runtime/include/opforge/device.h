/* Devices and their memory. All of these are safe to call from several threads. */
#ifndef OPF_DEVICE_H
#define OPF_DEVICE_H

#include "opforge/status.h"

#include <stddef.h>

OPF_BEGIN_C

typedef enum opf_device_type { OPF_CPU = 0, OPF_CUDA = 1 } opf_device_type;

/* All zeros is the CPU. */
typedef struct opf_device {
    opf_device_type type;
    int index;
} opf_device;

/* Reads "cpu", "cuda" or "cuda:N". It does not check that the device is present. */
OPF_API opf_status opf_device_parse(const char *name, opf_device *device, opf_error *error);

/* How many devices of a type there are. If none, the status and message say why. */
OPF_API opf_status opf_device_count(opf_device_type type, int *count, opf_error *error);

/* Writes one line about the device into text, cut to size. */
OPF_API opf_status opf_device_describe(opf_device device, char *text, size_t size,
                                       opf_error *error);

/* The instruction set that CPU kernels use: "scalar", "avx2", "avx512" or "neon". It is the best
 * that the CPU and the OS allow, unless the environment variable OPF_ISA names another when the
 * first call is made. If that one cannot run here, this and every op on the CPU fail. */
OPF_API opf_status opf_cpu_isa(const char **name, opf_error *error);

OPF_END_C

#endif
