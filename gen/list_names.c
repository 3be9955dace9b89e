/* Usage: list-names HEADER...
 * A step of the generator's own build: prints the runtime's identifiers in these headers, and
 * whether each header is public, as the initialisers that emit/runtime_names.c includes. */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void skip_comment(FILE *header) {
    int last = 0, c = getc(header);
    for (; c != EOF && (last != '*' || c != '/'); c = getc(header))
        last = c;
}

static void list_names(FILE *header, bool is_public) {
    char word[256];
    size_t length = 0;
    for (int last = 0, c = 0; c != EOF; last = c) {
        c = getc(header);
        if ((isalnum(c) || c == '_') && length < sizeof(word) - 1) {
            word[length++] = (char)c;
            continue;
        }
        word[length] = '\0';
        length = 0;
        if (strncmp(word, "opf_", 4) == 0 || strncmp(word, "OPF_", 4) == 0)
            printf("{\"%s\", %s},\n", word, is_public ? "true" : "false");
        if (last == '/' && c == '*')
            skip_comment(header);
    }
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        FILE *header = fopen(argv[i], "r");
        if (!header) {
            perror(argv[i]);
            return 1;
        }
        list_names(header, strstr(argv[i], "runtime/include/") == argv[i]);
        fclose(header);
    }
    return fflush(stdout) != 0;
}
