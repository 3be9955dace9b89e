/* The subcommands of `opforge`. Each takes the arguments after its name and returns the exit
 * status. */
#ifndef OPF_CLI_COMMAND_H
#define OPF_CLI_COMMAND_H

#include "core/error.h"

enum { EXIT_REFUSED = 1, EXIT_USAGE = 2 };

int command_ops(int argc, char **argv);
int command_devices(int argc, char **argv);
int command_bench(int argc, char **argv);
int command_run(int argc, char **argv);
int command_opt(int argc, char **argv);
int command_call(int argc, char **argv);

/* These print to stderr, and return the exit status. */
OPF_PRINTF(1) int usage_error(const char *format, ...);
int exit_status(opf_status status, const opf_error *error);

/* Zeroed memory. The command ends if there is none. */
void *allocate_or_exit(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
