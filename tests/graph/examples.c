/* Each examples/NAME.opg starts with "# passes: ...", and they must turn it into NAME.after.opg. */
#include "graph/suites.h"

#include <glob.h>
#include <stdio.h>

static void read_file(const char *path, char *text, size_t room) {
    FILE *file = fopen(path, "r");
    if (!file)
        FAIL("cannot open %s", path);
    text[fread(text, 1, room - 1, file)] = '\0';
    fclose(file);
}

static void passes_give_the_expected_file(void **state) {
    char before[8192], after[8192], path[256];
    const char *after_path = *state;
    snprintf(path, sizeof path, "%.*s.opg", (int)(strlen(after_path) - strlen(".after.opg")),
             after_path);
    read_file(path, before, sizeof before);
    read_file(after_path, after, sizeof after);
    opf_graph *graph = parsed(before), *expected = parsed(after);
    before[strcspn(before, "\n")] = '\0';
    for (char *passes = before + strlen("# passes: "); passes;)
        ASSERT_OK(opf_graph_transform(graph, strsep(&passes, " "), &error));
    char *got = printed(graph), *wanted = printed(expected);
    if (strcmp(got, wanted) != 0)
        fputs(got, stderr);
    assert_true(strcmp(got, wanted) == 0);
    free(got);
    free(wanted);
    opf_graph_free(graph);
    opf_graph_free(expected);
}

int suite_examples(void) {
    glob_t files;
    if (glob("tests/graph/examples/*.after.opg", 0, NULL, &files) != 0)
        return 1;
    struct CMUnitTest *tests = must_calloc(files.gl_pathc, sizeof *tests);
    for (size_t i = 0; i < files.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){files.gl_pathv[i], passes_give_the_expected_file, NULL, NULL,
                                       files.gl_pathv[i]};
    const int failed = RUN_TESTS(tests, files.gl_pathc);
    free(tests);
    globfree(&files);
    return failed;
}
