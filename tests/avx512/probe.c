/* The program that ./selftest runs under emulation; argv[1] picks what it does. */
#include <immintrin.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define CHECK(condition)                                               \
    do {                                                               \
        if (!(condition)) {                                            \
            fprintf(stderr, "probe.c:%d: %s\n", __LINE__, #condition); \
            exit(1);                                                   \
        }                                                              \
    } while (0)

/* Hides a vector from the compiler, which would otherwise fold the instruction under test. */
#define OPAQUE(vector) __asm__ volatile("" : "+v"(vector))

static float *guard_page(void) {
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + 4096, 4096, PROT_NONE) == 0);
    return (float *)(pages + 4096);
}

/* Masked-off lanes must not fault: loop tails rely on it. */
static void check_masks(void) {
    float *end = guard_page();
    for (int n = 0; n <= 16; n++) {
        __mmask16 mask = (__mmask16)((1u << n) - 1);
        _mm512_mask_storeu_ps(end - n, mask, _mm512_set1_ps(2));
        CHECK(_mm512_reduce_add_ps(_mm512_maskz_loadu_ps(mask, end - n)) == 2.0f * n);
        uint16_t *words = (uint16_t *)end - n;
        _mm256_mask_storeu_epi16(words, mask, _mm256_set1_epi16(7));
        __m256i w = _mm256_maskz_loadu_epi16(mask, words);
        CHECK(_mm256_cmpeq_epi16_mask(w, _mm256_set1_epi16(7)) == mask);
        char *bytes = (char *)end - n;
        _mm512_mask_storeu_epi8(bytes, mask, _mm512_set1_epi8(9));
        __m512i b = _mm512_maskz_loadu_epi8(mask, bytes);
        CHECK(_mm512_cmpeq_epi8_mask(b, _mm512_set1_epi8(9)) == mask);
    }
}

/* Every finite half, against arithmetic that does not use F16C. */
static void check_halves(void) {
    for (int h = 0; h < 0x7c00; h++) {
        float want = h < 1024 ? ldexpf(h, -24) : ldexpf(1024 + h % 1024, h / 1024 - 25);
        __m512 wide = _mm512_cvtph_ps(_mm256_set1_epi16((short)h));
        CHECK(_mm512_cmpeq_ps_mask(wide, _mm512_set1_ps(want)) == 0xffff);
        /* Either side of the tie; Bochs gets the tie itself wrong (see ./run). */
        float tie = want + ldexpf(1, h < 1024 ? -25 : h / 1024 - 26);
        for (int up = 0; up < 2; up++) {
            __m512 near = _mm512_set1_ps(nextafterf(tie, up ? INFINITY : 0));
            __m256i got = _mm512_cvtps_ph(near, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
            CHECK(_mm256_cmpeq_epi16_mask(got, _mm256_set1_epi16((short)(h + up))) == 0xffff);
        }
    }
}

static void check_permute(void) {
    uint16_t reversed[32], out[32];
    for (int i = 0; i < 32; i++)
        reversed[i] = (uint16_t)(31 - i);
    __m512i v = _mm512_loadu_si512(reversed);
    OPAQUE(v);
    _mm512_storeu_si512(out, _mm512_permutexvar_epi16(v, v));
    for (int i = 0; i < 32; i++)
        CHECK(out[i] == i);
}

static void check_fma_and_stream(void) {
    float *out = aligned_alloc(64, 64);
    CHECK(out);
    __m512 x = _mm512_set1_ps(1 + 0x1p-12f);
    OPAQUE(x);
    /* Zero if the product were rounded first. */
    _mm512_stream_ps(out, _mm512_fmadd_ps(x, x, _mm512_set1_ps(-1 - 0x1p-11f)));
    _mm_sfence();
    for (int i = 0; i < 16; i++)
        CHECK(out[i] == 0x1p-24f);
    free(out);
}

/* Long enough to be preempted, so the registers must survive context switches. */
static void *count(void *start) {
    __m512i sum = _mm512_set1_epi32(*(int *)start);
    for (int i = 0; i < 1000000; i++) {
        sum = _mm512_add_epi32(sum, _mm512_set1_epi32(1));
        OPAQUE(sum);
    }
    CHECK(_mm512_cmpeq_epi32_mask(sum, _mm512_set1_epi32(*(int *)start + 1000000)) == 0xffff);
    return NULL;
}

static void check_threads_and_clock(void) {
    struct timespec before, after;
    pthread_t thread;
    CHECK(clock_gettime(CLOCK_MONOTONIC, &before) == 0);
    CHECK(pthread_create(&thread, NULL, count, &(int){5}) == 0);
    count(&(int){-5});
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(clock_gettime(CLOCK_MONOTONIC, &after) == 0);
    CHECK(after.tv_sec > before.tv_sec || after.tv_nsec > before.tv_nsec);
}

static void print_file(const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file);
    char buffer[4096];
    for (size_t n; (n = fread(buffer, 1, sizeof buffer, file)) > 0;)
        fwrite(buffer, 1, n, stdout);
    fclose(file);
}

int main(int argc, char **argv) {
    CHECK(argc >= 2);
    if (strcmp(argv[1], "exit") == 0)
        return 3;
    if (strcmp(argv[1], "overrun") == 0) {
        _mm512_mask_storeu_ps(guard_page() - 3, 0xf, _mm512_set1_ps(1));
        return 0;
    }
    CHECK(__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("fma"));
    check_masks();
    check_halves();
    check_permute();
    check_fma_and_stream();
    check_threads_and_clock();
    CHECK(getenv("OPF_PROBE") && !getenv("OTHER"));
    fputs(getenv("OPF_PROBE"), stdout);
    for (int i = 2; i < argc; i++)
        print_file(argv[i]);
    return 0;
}
