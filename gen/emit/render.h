/* Runs the templates over the model. */
#ifndef GEN_EMIT_RENDER_H
#define GEN_EMIT_RENDER_H

#include "emit/library.h"
#include "emit/output.h"
#include "spec/model.h"

Outputs render_templates(const char *folder, Ops ops, const Library *library);

#endif
