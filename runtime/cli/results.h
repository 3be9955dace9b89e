/* Writing what `opforge run` has computed. A name that holds {rank} gives a file for each rank. Any
 * other gives one, if the ranks agree. Either all the files are written, or none. */
#ifndef OPF_CLI_RESULTS_H
#define OPF_CLI_RESULTS_H

#include "cli/rank.h"

/* For a process that has run all the ranks. */
opf_status results_write_all(const rank_call *calls, size_t ranks, const word_list *patterns,
                             opf_error *error);

/* For one that has run a single rank, together with the others of its group. */
opf_status results_write_own(const rank_call *call, const word_list *patterns, opf_error *error);

#endif
