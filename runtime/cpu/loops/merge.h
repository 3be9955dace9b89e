/* The function name_merge. Takes OPF_MERGE for the stage. */
#define OPF_PARAM_0 a
#define OPF_PARAM_1 b

OPF_INLINE OPF_VECTOR OPF_NAMED(_merge)(OPF_MAY_BE_UNUSED const opf_attr_value *attrs,
                                        OPF_MAY_BE_UNUSED OPF_VECTOR a,
                                        OPF_MAY_BE_UNUSED OPF_VECTOR b) {
    OPF_EACH(OPF_BEGIN, OPF_MERGE)
    return OPF_VALUE_OF(OPF_MERGE);
}

#undef OPF_PARAM_0
#undef OPF_PARAM_1
#undef OPF_MERGE
