/* Names in a spec become identifiers in C and C++, so they must be valid and unique there. */
#ifndef GEN_SPEC_NAMES_H
#define GEN_SPEC_NAMES_H

#include "spec/model.h"

/* Sets op->c_name if the name is valid. */
void check_op_name(Op *op);

/* The name that starts the entry of an attribute or operand; NULL if it is missing or repeated. */
const Value *check_member_name(Op *op, const Value *entry, const char *what);

/* Collisions among the identifiers generated for `ops`, which are sorted by name. */
void check_generated_names(Ops ops);

#endif
