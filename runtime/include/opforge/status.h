/* How calls report failure. The library never prints, exits or waits without bound. */
#ifndef OPF_STATUS_H
#define OPF_STATUS_H

#define OPF_VERSION "0.1.0"

#define OPF_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define OPF_BEGIN_C extern "C" {
#define OPF_END_C }
#else
#define OPF_BEGIN_C
#define OPF_END_C
#endif

OPF_BEGIN_C

typedef enum opf_status {
    OPF_OK = 0,
    OPF_INVALID_ARGUMENT = 1,
    OPF_NOT_FOUND = 2,           /* no op, attribute or group of that name */
    OPF_ALREADY_EXISTS = 3,      /* the name is taken */
    OPF_UNIMPLEMENTED = 4,       /* a valid request that no kernel serves */
    OPF_UNAVAILABLE = 5,         /* this machine lacks the device or instruction set */
    OPF_RESOURCE_EXHAUSTED = 6,  /* out of memory, or past a stated limit */
    OPF_DEADLINE_EXCEEDED = 7,   /* a rank did not arrive in time */
    OPF_CANCELLED = 8,           /* another rank failed, left or aborted the group */
    OPF_FAILED_PRECONDITION = 9, /* the object is in no state for this call */
    OPF_INTERNAL = 10
} opf_status;

/* Every call that can fail takes one of these last, or NULL. It is written only on failure. */
typedef struct opf_error {
    opf_status status;
    char message[512];
} opf_error;

/* "invalid argument", and so on. The text is static. */
OPF_API const char *opf_status_name(opf_status status);

/* The OPF_VERSION that the library was built with. */
OPF_API const char *opf_version(void);

OPF_END_C

#endif
