/* The contract between generated CPU kernels and the runtime. Kernels hold the arithmetic and the
 * innermost loops. Blocking, tiling, threads and streaming are decided in map.c, reduce.c and
 * rows.c. */
#ifndef OPF_CPU_KERNEL_H
#define OPF_CPU_KERNEL_H

#include "core/op.h"
#include "cpu/isa.h"

/* Half a page, since the hardware's own prefetchers stop at each page's end. */
#define OPF_AHEAD_BYTES 2048

/* Takes any address. */
static inline void opf_fetch_for_writing(uintptr_t address) {
    const char *line = (const char *)address; // NOLINT(performance-no-int-to-ptr)
#ifdef __x86_64__ /* the builtin would need a flag, though older CPUs just ignore this */
    __asm__ volatile("prefetchw %0" : : "m"(*line));
#else
    __builtin_prefetch(line, 1);
#endif
}

/* Dense rows of terms for a reduce kernel, each stride elements after the last. */
typedef struct opf_fold_block {
    size_t rows, columns, stride;
    const opf_attr_value *attrs;
    const void *input[OPF_MAX_INPUTS];
    void *sums;   /* of the compute type */
    size_t ahead; /* how many bytes on to prefetch */
} opf_fold_block;

/* Rows of elements for a map kernel. Strides count elements, from one row to the next.
 * columns is at least one vector, so a row's last vector can overlap the one before it instead of
 * needing a mask. An output may be an input, so that last vector is computed first. */
typedef struct opf_map_block {
    size_t rows, columns;
    bool stream;       /* store past the cache; every output row starts and ends on a cache line */
    bool writes_ahead; /* or else ask for the outputs' lines ahead; none of them is an input */
    const opf_attr_value *attrs;
    const void *input[OPF_MAX_INPUTS];
    void *output[OPF_MAX_OUTPUTS];
    size_t input_stride[OPF_MAX_INPUTS], output_stride[OPF_MAX_OUTPUTS];
    /* For by_row: the first row's channel, and the step to the next row's, which wraps. */
    size_t channel, channel_step, channels;
    bool rows_share_channels;    /* which by_tile needs */
    const opf_fold_block *terms; /* for a reduce's finish: one row */
    /* For all_reduce: each rank's part, laid out alike. input[0] points into parts[0]. */
    const void *const *parts;
    size_t part_count;
    size_t ahead; /* how many bytes on a map prefetches */
} opf_map_block;

/* No store can alias a copy on the stack, so compilers keep the fields that are used in registers.
 */
#define OPF_PRIVATE_COPY(block) ((const __typeof__(*(block))[]){*(block)})

#define OPF_INPUT_ROW(type, block, index, row) \
    ((const type *)(block)->input[index] + (row) * (block)->input_stride[index])
#define OPF_OUTPUT_ROW(type, block, index, row) \
    ((type *)(block)->output[index] + (row) * (block)->output_stride[index])
#define OPF_TERM_ROW(type, block, index, row) \
    ((const type *)(block)->input[index] + (row) * (block)->stride)

static inline size_t opf_next_channel(const opf_map_block *block, size_t channel) {
    channel += block->channel_step;
    return channel < block->channels ? channel : channel - block->channels;
}

/* How many columns a by_tile kernel holds, for that many inputs, without crowding the L1 cache. */
#define OPF_TILE_COLUMNS(type, inputs) (16384 / sizeof(type) / (inputs) / 64 * 64)

/* The place in a rank's part that matches the place at in the first part. */
#define OPF_PART(type, block, rank, at) \
    ((const type *)(block)->parts[rank] + ((at) - (const type *)(block)->parts[0]))

/* Columns are summed this many rows at a time, and then those sums are. */
#define OPF_GROUP_ROWS 8

/* The most that the sums of one block of columns may take, so that they stay in the L1 cache. */
#define OPF_STRIP_BYTES 16384

/* A row is summed in as many interleaved lanes as fit these bytes, whatever the real vectors hold.
 * That is what gives every instruction set the same bits. */
#define OPF_VIRTUAL_BYTES 128

typedef void opf_map_kernel(const opf_map_block *block);
typedef void opf_fold_kernel(const opf_fold_block *block);

typedef struct opf_fold_kernels {
    opf_fold_kernel *columns; /* a sum per column; needs at least one vector of columns */
    opf_fold_kernel *rows;    /* a sum per row; reads each row up to a whole number of vectors */
    opf_map_kernel *finish;   /* the outputs, where each channel has a single term */
} opf_fold_kernels;

/* A kernel on rows takes at most this many through each phase together. */
#define OPF_BATCH_ROWS 32
/* The room of one param: a value for each row of a batch, and at least a vector. */
#define OPF_PARAM_BYTES 256

/* A product takes a group of so many sums at once, which share a vector or a row of the matrix. */
#define OPF_GROUP_SUMS 4
typedef enum opf_sum_group { OPF_NO_GROUP, OPF_GROUP_OF_ROWS, OPF_GROUP_OF_VECTORS } opf_sum_group;

/* The sums of some rows' columns, in the order of core/column_order.h. Each slot holds those of a
 * whole subtree of groups, and the top one those of the group that is under way. */
typedef struct opf_sum_stack {
    char *top;
    size_t slot_bytes;
    size_t row, first_row, end_row; /* counted through the whole call; the first starts a group */
    size_t group_rows;              /* a power of two */
} opf_sum_stack;

/* Rows for one phase. Strides count elements, from one row to the next. A row that is shorter than
 * a vector has room for a whole one. */
typedef struct opf_row_block {
    size_t rows, columns;
    size_t begin, end; /* the columns to do: whole leaves, but for the row's end */
    const opf_attr_value *attrs;
    const void *input[OPF_MAX_INPUTS];
    void *output[OPF_MAX_OUTPUTS];
    size_t input_stride[OPF_MAX_INPUTS], output_stride[OPF_MAX_OUTPUTS];
    size_t ahead[OPF_MAX_INPUTS]; /* how many bytes on to prefetch */
    bool prefetches;
    size_t outputs_ahead;      /* a loop that merges asks for the lines of so many outputs */
    bool stream, writes_ahead; /* as for a map */
    char *params;
    char *merged;                   /* where reductions go, laid out as the params are */
    void *kept;                     /* of the compute type */
    size_t kept_pitch, kept_stride; /* elements from one kept value to the next, and one row */
    /* For a product: each row is then the first member of a group. From one member to the next are
     * so many elements of an input, and so many bytes of results. */
    opf_sum_group group;
    size_t member_stride[OPF_MAX_INPUTS], merged_pitch;
    opf_sum_stack *sums;                   /* for a loop that has SUM targets */
    uint8_t output_sizes[OPF_MAX_OUTPUTS]; /* of an element, or 0 if its lines are not asked for */
} opf_row_block;

typedef void opf_row_kernel(const opf_row_block *block);

typedef struct opf_row_phase {
    opf_row_kernel *run;
    /* For a loop that was run on that many stretches of the rows, each of which left its results
     * behind those of the one before. Merges them into the first's. NULL if it has no reductions.
     */
    void (*join)(const opf_row_block *block, size_t stretches);
    bool is_loop;   /* along the row */
    bool is_costly; /* a loop that waits for arithmetic, not for memory */
    /* If the loop can take a product, a bit for each input that is part of the vector. */
    uint8_t vector_inputs;
} opf_row_phase;

/* For the slots of an opf_sum_stack. A row shorter than a vector needs room for a whole one. */
typedef struct opf_column_kernels {
    void (*add)(void *to, const void *from, size_t bytes);
    void (*store)(void *const *outputs, const void *slot, size_t columns);
    size_t count; /* of sums for each column */
} opf_column_kernels;

typedef struct opf_row_kernels {
    const opf_row_phase *phases;
    uint16_t phase_count, param_count, kept_count;
    const opf_column_kernels *sums; /* NULL unless it sums over rows */
} opf_row_kernels;

/* One row of a dispatch table. */
typedef struct opf_cpu_kernels {
    size_t lanes;              /* elements per vector */
    opf_map_kernel *by_column; /* per-channel inputs run along the row */
    opf_map_kernel *by_row;    /* per-channel inputs give one value to a whole row */
    opf_map_kernel *by_tile;   /* by_column, converting them once for all rows; or NULL */
    size_t tile_columns;       /* the most that by_tile takes */
    bool is_light;             /* ignored; copies of the first release's templates set it */
    size_t sum_size;           /* bytes of the compute type */
    union {                    /* op libraries that are already built have rows of this size */
        struct {
            opf_fold_kernels fold_terms, fold_sums;
        };
        opf_row_kernels on_rows;
    };
} opf_cpu_kernels;

typedef struct opf_cpu_op {
    opf_status (*run)(const opf_call *call, opf_error *error);
    const opf_cpu_kernels *tables[OPF_ISA_TABLES];
} opf_cpu_op;

OPF_API opf_status opf_cpu_map(const opf_call *call, opf_error *error);
OPF_API opf_status opf_cpu_reduce(const opf_call *call, opf_error *error);
OPF_API opf_status opf_cpu_rows(const opf_call *call, opf_error *error);
OPF_API opf_status opf_cpu_passes(const opf_call *call, opf_error *error);

#define OPF_DECLARE_TABLE(isa, stem) extern const opf_cpu_kernels stem##_##isa[];
#define OPF_NAME_TABLE(isa, stem) stem##_##isa,

/* Defines the opf_cpu_op called name, from the tables stem_scalar, stem_avx2 and so on. */
#define OPF_DEFINE_CPU_OP(name, run, stem)    \
    OPF_FOR_EACH_ISA(OPF_DECLARE_TABLE, stem) \
    static const opf_cpu_op name = {          \
        run, {OPF_FOR_EACH_ISA(OPF_NAME_TABLE, stem) OPF_FOR_EACH_STAND_IN(OPF_NAME_TABLE, stem)}}

/* The widest kernels, up to level, whose vectors fit in a row. All levels give the same bits. */
static inline const opf_cpu_kernels *opf_kernels_for(const opf_cpu_op *op, size_t variant,
                                                     int level, size_t columns) {
    while (level > 0 && op->tables[level][variant].lanes > columns)
        level--;
    return &op->tables[level][variant];
}

#endif
