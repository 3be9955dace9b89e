/* Two ops of one name never get each other's kernels for a device. With an argument, the kernels
 * are registered in the other order. */
#include "core/kernel_table.h"

int main(int argc, char **argv) {
    (void)argv;
    static const char tables[2];
    static const opf_op ops[] = {{.name = "Softmax"}, {.name = "Softmax", .yields = true}};
    static const opf_named_kernels kernels[] = {{"Softmax", &tables[0]}, {"Softmax", &tables[1]}};
    static const opf_library libraries[] = {
        {OPF_LIBRARY_ABI, "own", NULL, 0, OPF_CUDA, false, &kernels[0], 1},
        {OPF_LIBRARY_ABI, "second", NULL, 0, OPF_CUDA, true, &kernels[1], 1}};
    const int first = argc > 1, second = !first;
    return opf_library_register(&libraries[first], NULL) != OPF_OK ||
           opf_kernel_table_find(OPF_CUDA, &ops[second]) != NULL ||
           opf_library_register(&libraries[second], NULL) != OPF_OK ||
           opf_kernel_table_find(OPF_CUDA, &ops[0]) != &tables[0] ||
           opf_kernel_table_find(OPF_CUDA, &ops[1]) != &tables[1];
}
