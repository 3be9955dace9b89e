/* Whether tensors with any strides share a byte. The answer is exact, or else there is none.
 * The tensors must have passed opf_view_of_operand, and must not be empty. */
#ifndef OPF_CORE_OVERLAP_H
#define OPF_CORE_OVERLAP_H

#include "opforge/tensor.h"

/* The question is as hard as subset sum. Slices of one array take a few steps. */
#define OPF_MOST_OVERLAP_STEPS 1000000

typedef enum opf_overlap_answer {
    OPF_OVERLAP_NONE,
    OPF_OVERLAP_FOUND,
    OPF_OVERLAP_UNSETTLED
} opf_overlap_answer;

opf_overlap_answer opf_overlap_between(const opf_tensor *a, const opf_tensor *b);

/* Whether two of its own elements lie in one place. */
opf_overlap_answer opf_overlap_within(const opf_tensor *tensor);

#endif
