/* --only: trims the checked ops to those asked for. */
#ifndef GEN_IR_FILTER_H
#define GEN_IR_FILTER_H

#include "spec/model.h"

/* Each filter is "Op" or "Op:type,..."; they add up. With none, every op stays. */
Ops filter_ops(Ops ops, Strings filters);

#endif
