/* What the runtime makes of the machine: caches, quotas and races. No test here goes by a clock. */
#include "cpu/race.h"
#include "cpu/thread_count.h"
#include "runtime/suites.h"
#include "support/check.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

static char folder[32];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void clear_folder(void) {
    if (folder[0])
        assert_int_equal(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    folder[0] = '\0';
}

/* A fresh folder, from paths and contents in turn. */
static const char *folder_with(const char *const *files) {
    clear_folder();
    snprintf(folder, sizeof folder, "/tmp/opforge-XXXXXX");
    assert_non_null(mkdtemp(folder));
    for (; *files; files += 2) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, files[0]);
        for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        FILE *file = fopen(path, "w");
        assert_non_null(file);
        fputs(files[1], file);
        fclose(file);
    }
    return folder;
}

#define FOLDER_WITH(...) folder_with((const char *const[]){__VA_ARGS__, NULL})

static opf_tuning tuning_for(const char *first, const char *last) {
    return opf_tuning_of_cpu(FOLDER_WITH("cache/index0/size", first, "cache/index1/size", "64K\n",
                                         "cache/index2/size", "512K\n", "cache/index3/size", last));
}

static void sizes_follow_the_caches(void **state) {
    (void)state;
    assert_int_equal(tuning_for("48K\n", "16384K\n").small_bytes, 48 << 10);
    assert_int_equal(tuning_for("32K\n", "16384K\n").large_bytes, 12 << 20);
    assert_int_equal(tuning_for("48K\n", "491520K\n").large_bytes, 24 << 20);
    assert_int_equal(tuning_for("32K\n", "16384K\n").near_bytes, 512 << 10);
    const opf_tuning silent = opf_tuning_of_cpu(FOLDER_WITH("online", "1\n"));
    assert_int_equal(silent.small_bytes, 32 << 10);
    assert_int_equal(silent.near_bytes, 1 << 20);
    assert_int_equal(silent.large_bytes, 24 << 20);
    clear_folder();
}

static void every_choice_can_be_forced(void **state) {
    (void)state;
    opf_tuning tuning = {.converts_bf16 = true};
    ASSERT_OK(opf_force_tuning(
        &tuning, "small=7,near=8,large=9, stores=turns,middling=alone,bf16=software,fetch=early",
        &error));
    assert_true(tuning.small_bytes == 7 && tuning.large_bytes == 9 && !tuning.converts_bf16);
    assert_true(tuning.stores == OPF_STORES_IN_TURNS && tuning.middling == OPF_MIDDLING_ALONE);
    assert_true(tuning.near_bytes == 8 && tuning.fetch == OPF_FETCH_EARLY);
    const char *const bad[] = {"stores=fast", "large=0", "large=-1", "small=4K", "large", "x"};
    for (size_t i = 0; i < COUNT(bad); i++)
        ASSERT_FAILS(opf_force_tuning(&tuning, bad[i], &error), OPF_INVALID_ARGUMENT, bad[i]);
}

static void the_tightest_quota_counts(void **state) {
    (void)state;
    const char *const own = "proc/self/cgroup";
    assert_int_equal(
        opf_cgroup_cpus(FOLDER_WITH(own, "0::/\n", "sys/fs/cgroup/cpu.max", "250000 100000\n")), 3);
    assert_int_equal(
        opf_cgroup_cpus(FOLDER_WITH(own, "0::/pod/app:1\n", "sys/fs/cgroup/pod/app:1/cpu.max",
                                    "max 100000\n", "sys/fs/cgroup/pod/cpu.max", "5000 10000\n",
                                    "sys/fs/cgroup/cpu.max", "800000 100000\n")),
        1);
    assert_int_equal(
        opf_cgroup_cpus(FOLDER_WITH(own, "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n",
                                    "sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1\n",
                                    "sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "1\n",
                                    "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n",
                                    "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n")),
        4);
    assert_true(opf_cgroup_cpus(FOLDER_WITH(
                    own, "4:cpu:/\nnonsense\n", "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n",
                    "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n")) == SIZE_MAX);
    assert_true(opf_cgroup_cpus(FOLDER_WITH("other", "")) == SIZE_MAX);
    clear_folder();
}

enum { WAYS = 3, HEAT = 4 };

/* How many of that many calls take the wanted way. The first call of a way is always slow. */
static int calls_of(opf_race *race, int wanted, const float costs[WAYS], int calls) {
    int count = 0;
    for (int last = -1; calls-- > 0;) {
        const opf_lap lap = opf_race_next(race, WAYS, HEAT);
        assert_true(lap.way >= 0 && lap.way < WAYS);
        if (lap.race)
            opf_race_record(&lap, costs[lap.way] + (lap.way == last ? 0.0F : 100.0F));
        count += lap.way == wanted;
        last = lap.way;
    }
    return count;
}

static void a_race_finds_the_fastest_way_and_follows_a_change(void **state) {
    (void)state;
    const float costs[WAYS][WAYS] = {{1, 2, 3}, {2, 1.9F, 3}, {5, 4, 1}};
    opf_race race = {0};
    assert_int_equal(calls_of(&race, 0, costs[2], HEAT), HEAT);
    for (int fastest = WAYS; fastest-- > 0;) {
        calls_of(&race, fastest, costs[fastest], 2000);
        const int wins = calls_of(&race, fastest, costs[fastest], 10000);
        assert_true(wins >= 9900 && wins < 10000);
    }
}

static void a_way_does_not_win_because_calls_are_warming_up(void **state) {
    (void)state;
    opf_race race = {0};
    opf_lap lap = {0};
    for (int call = 0; call < 10 * HEAT; call++) {
        lap = opf_race_next(&race, WAYS, HEAT);
        if (lap.race)
            opf_race_record(&lap, (lap.way ? 1.1F : 1.0F) + 20.0F / (float)(call + 1));
    }
    assert_int_equal(lap.way, 0);
}

static void kinds_that_take_turns_all_come_to_try_another_way(void **state) {
    (void)state;
    enum { KINDS = 40 };
    const opf_call call = {0};
    bool has_tried[KINDS] = {false};
    for (unsigned past_kind = 0; past_kind < 1000; past_kind++)
        opf_lap_begin(&call, (size_t)1 << 29, past_kind, 2);
    for (int turn = 0; turn < 100; turn++)
        for (unsigned kind = 0; kind < KINDS; kind++)
            has_tried[kind] |= opf_lap_begin(&call, (size_t)1 << 30, kind * kind, 2).way == 1;
    for (unsigned kind = 0; kind < KINDS; kind++)
        assert_true(has_tried[kind]);
}

int suite_tuning(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_follow_the_caches),
        cmocka_unit_test(every_choice_can_be_forced),
        cmocka_unit_test(the_tightest_quota_counts),
        cmocka_unit_test(a_race_finds_the_fastest_way_and_follows_a_change),
        cmocka_unit_test(a_way_does_not_win_because_calls_are_warming_up),
        cmocka_unit_test(kinds_that_take_turns_all_come_to_try_another_way),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
