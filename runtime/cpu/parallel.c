#include "cpu/parallel.h"

#include "core/context.h"
#include "cpu/pool.h"

#include <fenv.h>

/* Several tasks each, so that a thread that wakes late can be covered for. */
enum { TASKS_PER_THREAD = 8, BYTES_PER_TASK = 256 * 1024 };

size_t opf_threads_for(const opf_context *context, size_t bytes) {
    const size_t repaid = bytes / OPF_BYTES_PER_THREAD;
    return repaid > 1 ? opf_lesser(repaid, opf_context_threads(context)) : 1;
}

/* Rounding and flushing. The control register alone is far quicker to switch than an fenv_t. */
#if defined(__x86_64__)
typedef unsigned float_mode;
static void get_float_mode(float_mode *mode) {
    *mode = __builtin_ia32_stmxcsr();
}
static void set_float_mode(const float_mode *mode) {
    __builtin_ia32_ldmxcsr(*mode);
}
#else
typedef fenv_t float_mode;
static void get_float_mode(float_mode *mode) {
    fegetenv(mode);
}
static void set_float_mode(const float_mode *mode) {
    fesetenv(mode);
}
#endif

typedef struct division {
    size_t count, tasks;
    opf_range_work *work;
    const void *job;
    float_mode mode;
} division;

static void run_task(void *argument, size_t index) {
    const division *whole = argument;
    float_mode own;
    get_float_mode(&own);
    set_float_mode(&whole->mode);
    whole->work(whole->job, opf_piece_start(whole->count, whole->tasks, index),
                opf_piece_start(whole->count, whole->tasks, index + 1));
    set_float_mode(&own);
}

void opf_divide_among_threads(const opf_context *context, size_t count, size_t bytes,
                              opf_range_work *work, const void *job) {
    const size_t threads = opf_lesser(opf_threads_for(context, bytes), count);
    if (threads <= 1) {
        work(job, 0, count);
        return;
    }
    const size_t each =
        opf_lesser(opf_divide_up(bytes / threads, BYTES_PER_TASK), TASKS_PER_THREAD);
    division whole = {.count = count, .tasks = opf_lesser(threads * each, count), .work = work};
    whole.job = job;
    get_float_mode(&whole.mode);
    if (context && context->parallel_for)
        context->parallel_for(context->parallel_for_user, whole.tasks, run_task, &whole);
    else if (!opf_pool_run(threads, whole.tasks, run_task, &whole))
        work(job, 0, count);
}
