/* Words that C, C++ or their common headers have taken. */
#ifndef GEN_SPEC_RESERVED_H
#define GEN_SPEC_RESERVED_H

/* What has taken `name`, as in "a keyword of C or C++"; NULL if it is free. */
const char *reserved_as(const char *name);

#endif
