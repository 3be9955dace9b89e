/* Usage: time-llama-cpp MODEL.gguf THREADS PROMPT DECODED
 * As llama-bench does, it times a prompt of that many tokens, and then decoding that many from an
 * empty cache. It prints the seconds of each, and the token that followed the prompt. */
#include <ggml-cpu.h>
#include <llama.h>

#include <stdio.h>
#include <stdlib.h>

static void ignore(enum ggml_log_level level, const char *text, void *user) {
    (void)user;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

/* The tokens are 1, 2, 3 and so on. */
static double run(struct llama_context *context, int batches, int each) {
    struct llama_batch_ext *batch = llama_batch_ext_init(context);
    llama_memory_clear(llama_get_memory(context), false);
    const int64_t start = ggml_time_us();
    for (llama_pos position = 0; position < batches * each;) {
        llama_batch_ext_clear(batch);
        for (int i = 0; i < each; i++, position++) {
            llama_batch_ext_add_token(batch, 0, position + 1);
            llama_batch_ext_set_pos(batch, i, &position);
        }
        llama_batch_ext_set_output_logits(batch, each - 1, true);
        if (llama_process(context, LLAMA_PROCESS_TYPE_DECODE, batch) != 0)
            exit(1);
        llama_synchronize(context);
    }
    const int64_t end = ggml_time_us();
    llama_batch_ext_free(batch);
    return (double)(end - start) * 1e-6;
}

static int likeliest(struct llama_context *context, const struct llama_model *model) {
    const float *logits = llama_get_logits_ith(context, -1);
    int best = 0;
    for (int i = 0; i < llama_vocab_n_tokens(llama_model_get_vocab(model)); i++)
        best = logits[i] > logits[best] ? i : best;
    return best;
}

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    const int threads = (int)strtol(argv[2], NULL, 10), prompt = (int)strtol(argv[3], NULL, 10);
    const int decoded = (int)strtol(argv[4], NULL, 10);
    llama_log_set(ignore, NULL);
    llama_backend_init();
    struct llama_model *model = llama_model_load_from_file(argv[1], llama_model_default_params());
    struct llama_context_params settings = llama_context_default_params();
    settings.n_ctx = (uint32_t)(prompt > decoded ? prompt : decoded);
    settings.n_threads = settings.n_threads_batch = threads;
    struct llama_context *context = model ? llama_init_from_model(model, settings) : NULL;
    if (!context)
        return 1;
    struct ggml_threadpool_params pool = ggml_threadpool_params_default(threads);
    llama_attach_threadpool(context, ggml_threadpool_new(&pool), NULL);

    run(context, 1, prompt); /* to warm up */
    const double prompt_seconds = run(context, 1, prompt);
    const int next = likeliest(context, model);
    run(context, 1, 1);
    printf("%.6f %.6f %d\n", prompt_seconds, run(context, decoded, 1), next);
    return 0;
}
