/* The transport among processes of one host. */
#ifndef OPF_COLLECTIVES_TRANSPORTS_SHM_H
#define OPF_COLLECTIVES_TRANSPORTS_SHM_H

#include "collectives/group.h"

/* As opf_group_new_shm, for ranks that have agreed on a key, whatever their environments say. */
opf_status opf_shm_new(const char *name, uint64_t key, int rank, int size, opf_group **group,
                       opf_error *error);

#endif
