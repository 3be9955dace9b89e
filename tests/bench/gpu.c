/* Usage: gpu-bench BENCH.tsv CASES.tsv
 * Times every op of the table on a GPU, beside a copy that moves as many bytes, and beside cuDNN.
 * CASES.tsv is for gpu_torch.py. The ranks of a collective are two threads that share the GPU. */
#include "cuda/calls.h"
#include "opforge/nn/ops.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>

/* N, C, H and W, for 64 MB and more in bf16. */
static const int64_t shapes[][4] = {
    {256, 64, 56, 56}, {256, 3, 224, 224}, {16384, 4096, 1, 1}, {2048, 512, 7, 7}};

/* Rows and columns: hidden layers, heads, an odd count of keys, vocabularies, and one token. */
static const int64_t row_shapes[][4] = {
    {49152, 768, 1, 1},  {8192, 4096, 1, 1},  {2048, 16384, 1, 1},
    {262144, 128, 1, 1}, {196608, 197, 1, 1}, {1024, 50257, 1, 1},
    {128, 262144, 1, 1}, {1, 4096, 1, 1},     {1, 50257, 1, 1}};

static int batches = 7, calls = 20;
static FILE *table, *cases;

typedef struct workload {
    made_call call;
    size_t bytes; /* of the copy, which reads and writes them */
    opf_tensor *from, *to;
    bool (*run)(struct workload *work, int rank); /* returns whether it could */
    cudaEvent_t start, stop;
} workload;

static bool run_ours(workload *work, int rank) {
    call_as_rank(work->call.all, rank, &work->call);
    return work->call.all->errors[rank].status == OPF_OK;
}

static bool run_copy(workload *work, int rank) {
    return rank || !cudaMemcpyAsync(work->to->data, work->from->data, work->bytes,
                                    cudaMemcpyDeviceToDevice, NULL);
}

/* ---- cuDNN. It is declared here, because it often comes without its headers. */

typedef int cudnn_call(void *handle, const float *alpha, void *from_shape, const void *from,
                       const float *beta, void *to_shape, void *to);
static struct {
    void *handle, *value_shape, *bias_shape;
    int (*set_shape)(void *shape, int channels_last, int type, int n, int c, int h, int w);
    cudnn_call *add, *sum;
} cudnn;

static void load_cudnn(void) {
    int (*create)(void **) = NULL, (*create_shape)(void **) = NULL;
    void *library = dlopen("libcudnn.so.9", RTLD_NOW);
    if (!library)
        return;
    *(void **)&create = dlsym(library, "cudnnCreate");
    *(void **)&create_shape = dlsym(library, "cudnnCreateTensorDescriptor");
    *(void **)&cudnn.set_shape = dlsym(library, "cudnnSetTensor4dDescriptor");
    *(void **)&cudnn.add = dlsym(library, "cudnnAddTensor");
    *(void **)&cudnn.sum = dlsym(library, "cudnnConvolutionBackwardBias");
    if (!cudnn.add || !cudnn.sum || create(&cudnn.handle) || create_shape(&cudnn.value_shape) ||
        create_shape(&cudnn.bias_shape))
        cudnn.handle = NULL;
}

static void describe_to_cudnn(const recipe *how, opf_dtype dtype) {
    const int is_last = strcmp(layout_of(how), "NCHW") != 0, type = dtype == OPF_F32 ? 0 : 9;
    const int64_t *size = how->nchw;
    cudnn.set_shape(cudnn.value_shape, is_last, type, (int)size[0], (int)size[1], (int)size[2],
                    (int)size[3]);
    cudnn.set_shape(cudnn.bias_shape, is_last, type, 1, (int)size[1], 1, 1);
}

/* It adds only in place. */
static bool run_cudnn(workload *work, int rank) {
    const float one = 1, zero = 0;
    const rank_call *own = &work->call.of_rank[rank];
    if (cudnn.handle && strcmp(work->call.op->name, "BiasAdd") == 0)
        return !cudnn.add(cudnn.handle, &one, cudnn.bias_shape, own->inputs[1]->data, &one,
                          cudnn.value_shape, own->outputs[0]->data);
    return cudnn.handle && strcmp(work->call.op->name, "BiasAddGrad") == 0 &&
           !cudnn.sum(cudnn.handle, &one, cudnn.value_shape, own->inputs[0]->data, &zero,
                      cudnn.bias_shape, own->outputs[0]->data);
}

/* ---- Timing */

/* One call comes before the clock starts, so that the GPU is not idle while the next is queued. */
static void run_batch(team *all, int rank, void *argument) {
    workload *work = argument;
    bool ran = work->run(work, rank) && (rank || !cudaEventRecord(work->start, NULL));
    for (int call = 0; ran && call < calls; call++)
        ran = work->run(work, rank);
    if (!ran || (rank == 0 && cudaEventRecord(work->stop, NULL)))
        all->errors[rank].status = OPF_INTERNAL;
}

/* The best batch, in nanoseconds a call; NaN if it cannot run. */
static double time_of(bool (*run)(workload *, int), workload *work) {
    double best = NAN;
    work->run = run;
    for (int batch = 0; batch < batches; batch++) {
        float milliseconds = 0;
        team_run(work->call.all, run_batch, work);
        if (run != run_cudnn)
            assert_team_succeeded(work->call.all);
        if (work->call.all->errors[0].status != OPF_OK)
            return NAN;
        ASSERT_CUDA(cudaEventSynchronize(work->stop));
        ASSERT_CUDA(cudaEventElapsedTime(&milliseconds, work->start, work->stop));
        best = fmin(best, milliseconds * 1e6 / calls);
    }
    return best;
}

static size_t bytes_on_gpu(const opf_tensor *tensor) {
    const bool counts = tensor && tensor->device.type == OPF_CUDA;
    return counts ? opf_tensor_elements(tensor) * opf_dtype_size(tensor->dtype) : 0;
}

/* One rank merges for all, and reads its own copy of the inputs that are the same on each. */
static size_t bytes_moved(const made_call *call) {
    const rank_call *first = &call->of_rank[0];
    size_t shared = 0, own = 0;
    for (size_t i = 0; i < call->op->input_count; i++)
        *(i == call->op->primary ? &own : &shared) += bytes_on_gpu(first->inputs[i]);
    for (size_t i = 0; i < call->op->output_count; i++)
        own += bytes_on_gpu(first->outputs[i]);
    return shared + own * (size_t)call->all->size;
}

static opf_phrase shape_of(const opf_tensor *tensor) {
    opf_phrase shape = {""};
    if (tensor->rank == 0)
        opf_phrase_add(&shape, "1");
    for (int axis = 0; axis < tensor->rank; axis++)
        opf_phrase_add(&shape, "%s%lld", axis ? "x" : "", (long long)tensor->shape[axis]);
    return shape;
}

/* A row is named bf16 if any input is, since the primary may have a fixed type. */
static opf_dtype dtype_of(const made_call *call, const opf_tensor *shown) {
    for (size_t i = 0; i < call->op->input_count; i++)
        if (call->of_rank[0].inputs[i]->dtype == OPF_BF16)
            return OPF_BF16;
    return shown->dtype;
}

static void measure(const recipe *how, workload *work) {
    const rank_call *first = &work->call.of_rank[0];
    const opf_tensor *primary = first->inputs[how->op->primary];
    const opf_tensor *shown = bytes_on_gpu(primary) ? primary : first->outputs[0];
    work->bytes = bytes_moved(&work->call) / 2;
    ASSERT_OK(opf_tensor_new(GPU(0), OPF_U8, SHAPE((int64_t)work->bytes), &work->from, &error));
    ASSERT_OK(opf_tensor_new(GPU(0), OPF_U8, SHAPE((int64_t)work->bytes), &work->to, &error));
    ASSERT_CUDA(cudaEventCreateWithFlags(&work->start, cudaEventDefault));
    ASSERT_CUDA(cudaEventCreateWithFlags(&work->stop, cudaEventDefault));
    if (cudnn.handle)
        describe_to_cudnn(how, shown->dtype);
    const double ours = time_of(run_ours, work), copy = time_of(run_copy, work);
    const double peer = time_of(run_cudnn, work);
    ASSERT_CUDA(cudaEventDestroy(work->start));
    ASSERT_CUDA(cudaEventDestroy(work->stop));
    FREE_TENSORS(work->from, work->to);

    const char *dtype = opf_dtype_name(dtype_of(&work->call, shown));
    opf_phrase row = {""};
    opf_phrase_add(&row, "%s\t%s\t%s\t%s\t%d", how->op->name, dtype, layout_of(how),
                   shape_of(shown).text, how->ranks);
    fprintf(table, "%s\topforge\t%.0f\n%s\tlimit\t%.0f\n", row.text, ours, row.text, copy);
    if (!isnan(peer))
        fprintf(table, "%s\tcudnn\t%.0f\n", row.text, peer);
    fprintf(cases, "%s\t%.0f\t", row.text, ours);
    for (size_t i = 0; i < how->op->input_count; i++)
        if (bytes_on_gpu(first->inputs[i]))
            fprintf(cases, "%s ", shape_of(first->inputs[i]).text);
    fputs("\n", cases);
    printf("%-24s%-5s%-5s%-18s%9.1f us %4.0f%% of the copy%s%s\n", how->op->name, dtype,
           layout_of(how), shape_of(shown).text, ours / 1e3, 100 * copy / ours,
           copy / ours < 0.9 ? "  below target" : "", peer < ours ? "  slower than cuDNN" : "");
}

/* ---- Choosing what to time */

/* Gives every type attribute that type where it may. Returns whether any may. */
static bool choose_type(recipe *how, opf_dtype dtype) {
    bool is_chosen = false;
    for (size_t i = 0; i < how->op->attr_count; i++) {
        const opf_attr_info *attr = &how->op->attrs[i];
        for (size_t choice = 0; attr->kind == OPF_ATTR_TYPE && choice < attr->choice_count;
             choice++)
            if (attr->types[choice] == dtype) {
                how->choices[i] = choice;
                is_chosen = true;
            }
    }
    return is_chosen;
}

static bool shape_matters(const opf_op *op) {
    bool matters = op->pattern != OPF_MAP && !op->collective && !op->outputs[0].single;
    for (size_t i = 0; i < op->input_count; i++)
        matters |= op->inputs[i].per_channel;
    return matters;
}

static size_t time_shapes(recipe *how, opf_error *why) {
    size_t rows = 0;
    const bool is_on_rows = opf_traits_of(how->op).is_on_rows;
    const size_t count = is_on_rows               ? COUNT(row_shapes)
                         : shape_matters(how->op) ? COUNT(shapes)
                                                  : 1;
    for (size_t i = 0; i < count; i++) {
        workload work;
        const int64_t *shape = (is_on_rows ? row_shapes : shapes)[i];
        for (int axis = 0; axis < 4; axis++)
            how->nchw[axis] = is_on_emulator() ? 1 + shape[axis] % 5 : shape[axis];
        if (call_make(&work.call, how, GPU(0), why) == OPF_OK &&
            call_run(&work.call, why) == OPF_OK) {
            measure(how, &work);
            rows++;
        } else if (why->status != OPF_INVALID_ARGUMENT && why->status != OPF_UNIMPLEMENTED) {
            FAIL("%s", why->message);
        }
        call_free(&work.call);
    }
    return rows;
}

/* In f32, or else its first type; in bf16; and in each layout. Other enums have their first value.
 */
static void is_timed(void **state) {
    const opf_op *op = *state;
    const char *only = getenv("OPF_BENCH_OPS");
    if (only && fnmatch(only, op->name, FNM_EXTMATCH) != 0)
        skip();
    const bool has_layouts = op->layout.kind == OPF_LAYOUT_SENSITIVE;
    recipe how = {.op = op, .ranks = op->collective ? 2 : 1, .data = BULK};
    size_t rows = 0;
    opf_error why = {OPF_OK, ""};
    for (int is_narrow = 0; is_narrow <= 1; is_narrow++) {
        if (!choose_type(&how, is_narrow ? OPF_BF16 : OPF_F32) && is_narrow)
            break;
        for (size_t i = 0; i < (has_layouts ? op->attrs[op->layout.attr].choice_count : 1); i++) {
            if (has_layouts)
                how.choices[op->layout.attr] = i;
            rows += time_shapes(&how, &why);
        }
    }
    if (rows == 0) {
        puts(why.message);
        skip();
    }
}

int main(int argc, char **argv) {
    opf_error error;
    if (opf_device_count(OPF_CUDA, &(int){0}, &error) != OPF_OK ||
        opf_library_register(&opfnn_library, &error) != OPF_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    table = argc == 3 ? fopen(argv[1], "w") : NULL;
    cases = table ? fopen(argv[2], "w") : NULL;
    if (!cases) {
        fputs("Usage: gpu-bench BENCH.tsv CASES.tsv, which must be writable\n", stderr);
        return 2;
    }
    FILE *files[] = {stdout, table, cases};
    for (size_t i = 0; i < COUNT(files); i++)
        setvbuf(files[i], NULL, _IOLBF, 0); /* a run that is killed keeps its rows */
    fputs("op\tdtype\tlayout\tshape\tthreads\timpl\tns\n", table);
    fputs("op\tdtype\tlayout\tshape\tthreads\tns\tinputs\n", cases);
    if (is_on_emulator()) {
        puts("These times count the emulator's tasks, and say nothing of speed.");
        batches = calls = 1;
    } else {
        load_cudnn();
    }
    const int failed = run_for_each_op(0, is_timed);
    return (fclose(table) | fclose(cases) | failed) != 0;
}
