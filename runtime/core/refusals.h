/* The messages of core/checks.h, which are kept out of each op's copy of it.
 * All return OPF_INVALID_ARGUMENT. */
#ifndef OPF_CORE_REFUSALS_H
#define OPF_CORE_REFUSALS_H

#include "core/call.h"

OPF_REFUSAL opf_refuse_struct_size(const opf_op *op, size_t size, opf_error *error);

OPF_REFUSAL opf_refuse_off_host(const opf_op *op, const opf_operand_info *operand,
                                opf_device device, opf_error *error);
OPF_REFUSAL opf_refuse_two_devices(const opf_op *op, const opf_operand_info *operand,
                                   opf_device device, const opf_operand_info *lead,
                                   opf_device of_lead, opf_error *error);
OPF_REFUSAL opf_refuse_context(const opf_call *call, const opf_operand_info *lead,
                               opf_error *error);

OPF_REFUSAL opf_refuse_input_type(const opf_call *call, size_t index, opf_error *error);
OPF_REFUSAL opf_refuse_output(const opf_call *call, size_t index, const opf_result_shape *result,
                              opf_error *error);

OPF_REFUSAL opf_refuse_overlap(const opf_op *op, const opf_operand_info *output,
                               const opf_operand_info *input, bool may_share, opf_error *error);
OPF_REFUSAL opf_refuse_shared_output(const opf_op *op, const opf_operand_info *output,
                                     const opf_operand_info *other, opf_error *error);

/* Only op libraries that the first release built call these. */
OPF_REFUSAL opf_refuse_strided(const opf_op *op, const opf_operand_info *operand,
                               const opf_view *view, opf_error *error);
OPF_REFUSAL opf_refuse_self_overlap(const opf_op *op, const opf_operand_info *output,
                                    const opf_view *view, opf_error *error);

#endif
