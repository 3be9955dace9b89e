/* Attribute values: checking, reading and printing them. */
#ifndef OPF_CORE_ATTR_H
#define OPF_CORE_ATTR_H

#include "core/op.h"

OPF_BEGIN_C

/* Checks a value against the spec. For a type or an enum, *choice receives its position. */
OPF_API opf_status opf_attr_check(const opf_op *op, const opf_attr_info *attr, opf_attr_value value,
                                  size_t *choice, opf_error *error);

/* The types or names that a type or enum attribute may take, as "NHWC, NCHW". */
OPF_API opf_phrase opf_attr_choices(const opf_attr_info *attr);

OPF_API opf_phrase opf_attr_phrase(const opf_attr_info *attr, opf_attr_value value);

OPF_API opf_status opf_attr_find(const opf_op *op, const char *name, size_t *index,
                                 opf_error *error);

/* Reads and checks a value, whatever the locale. Release it with opf_attr_release. */
OPF_API opf_status opf_attr_parse(const opf_op *op, const opf_attr_info *attr, const char *text,
                                  opf_attr_value *value, opf_error *error);

/* These return what follows the number and any blanks, or NULL if there is none in range. */
const char *opf_read_int(const char *text, int64_t *number);
const char *opf_read_float(const char *text, double *number);

/* A short decimal that reads back as the same double, or float, whatever the locale. */
opf_phrase opf_real_phrase(double number, bool is_single);

/* Frees the string or the items of a value that owns them. */
OPF_API void opf_attr_release(const opf_attr_info *attr, opf_attr_value value);

OPF_END_C

#endif
