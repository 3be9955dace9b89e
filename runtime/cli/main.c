#include "cli/command.h"
#include "opforge/nn/ops.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: opforge ops        list the ops, with their types, attributes, layout and effects\n"
    "       opforge devices    list the devices\n"
    "       opforge run OP IN.npy... [OPTION]... -o OUT.npy\n"
    "       opforge bench OP [IN.npy...] [OPTION]...    time an op beside the memory's limit\n"
    "       opforge opt FILE.opg [--pass NAME[=ARG]]... [--dot]    print or draw a graph\n"
    "       opforge call FILE.opg FUNCTION IN.npy... [OPTION]... -o OUT.npy...\n"
    "       opforge --help | --version\n"
    "\n"
    "Every command takes --load LIB.so, which adds the ops of your own op library.\n"
    "\n"
    "Options of run:\n"
    "  -o OUT.npy           where a result goes; once for each output\n"
    "  --attr NAME=VALUE    sets an attribute; a list is written [0,2]\n"
    "  --dtype TYPE         reads uint16 files as bf16, or uint8 files as f8e4m3 or f8e5m2, which\n"
    "                       is how those are written; may be repeated\n"
    "  --device cpu|cuda:N  where to run (default cpu)\n"
    "  --threads N          the most threads to use (default: OPF_NUM_THREADS, or the usable "
    "CPUs)\n"
    "  --transport NAME     how the ranks of a collective meet: threads (default), shm or mpi\n"
    "\n"
    "Options of bench, which without files makes up inputs for each of the op's types and "
    "layouts:\n"
    "  --shape 32x56x56x64, --dtype TYPE, --attr NAME=VALUE, --threads N (default 1), --ranks N\n"
    "\n"
    "Options of call: -o, --dtype and --threads as for run; --pass; and --device, which if "
    "repeated\n"
    "makes a parallel device, whose inputs and outputs are given device after device.\n"
    "Passes: optimize, prune, effects, assign-layout[=NHWC|NCHW], move-transposes=begin|end,\n"
    "fuse[=relaxed], lift-host, split-host, assign-devices.\n"
    "\n"
    "A collective takes its inputs rank after rank, and runs all the ranks. Its result is written\n"
    "once, or for each rank if OUT holds {rank}. With shm each rank is a process of its own.\n"
    "With mpi, start the command under mpirun: each process is one rank and reads only its "
    "inputs.\n"
    "The environment variable OPF_ISA=scalar|avx2|avx512|neon picks the instruction set.\n"
    "Exit status: 0 success, 1 refused input or failure (nothing is written), 2 wrong usage.\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {{"ops", command_ops}, {"devices", command_devices}, {"run", command_run},
                {"opt", command_opt}, {"call", command_call},       {"bench", command_bench}};

int usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("opforge: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nTry `opforge --help`.\n", stderr);
    va_end(arguments);
    return EXIT_USAGE;
}

int exit_status(opf_status status, const opf_error *error) {
    if (status == OPF_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "opforge: %s\n", error->message);
    return EXIT_REFUSED;
}

void *allocate_or_exit(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        fputs("opforge: out of memory\n", stderr);
        exit(EXIT_REFUSED);
    }
    return memory;
}

/* Adds the second library and those that --load names, and takes those options out of the
 * arguments. */
static int load_libraries(int *argc, char **argv) {
    opf_error error;
    if (opf_library_register(&opfnn_library, &error) != OPF_OK)
        return exit_status(error.status, &error);
    int kept = 0;
    bool in_options = true;
    for (int i = 0; i < *argc; i++) {
        in_options = in_options && strcmp(argv[i], "--") != 0;
        const bool has_equals = strncmp(argv[i], "--load=", strlen("--load=")) == 0;
        if (!in_options || (!has_equals && strcmp(argv[i], "--load") != 0)) {
            argv[kept++] = argv[i];
            continue;
        }
        const char *path = has_equals ? strchr(argv[i], '=') + 1 : argv[++i];
        if (!path || !*path)
            return usage_error("--load needs a value");
        if (opf_library_load(path, &error) != OPF_OK)
            return exit_status(error.status, &error);
    }
    argv[kept] = NULL;
    *argc = kept;
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (strcmp(argv[i], "--version") == 0) {
            printf("opforge %s\n", opf_version());
            return EXIT_SUCCESS;
        }
    }
    const int loaded = load_libraries(&argc, argv);
    if (loaded != EXIT_SUCCESS)
        return loaded;
    opf_phrase choices = {""};
    for (size_t i = 0; i < OPF_COUNT(commands); i++) {
        if (argc > 1 && strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 2, argv + 2);
        opf_phrase_add_item(&choices, commands[i].name);
    }
    if (argc < 2)
        return usage_error("a command is needed: %s", choices.text);
    return usage_error("unknown command '%s'; the commands are %s", argv[1], choices.text);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* a write past the file size limit then fails, and is cleaned up */
    const int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("opforge: cannot write to standard output");
    return EXIT_REFUSED;
}
