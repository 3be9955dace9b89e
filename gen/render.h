/* Runs the templates over the model. */
#ifndef GEN_RENDER_H
#define GEN_RENDER_H

#include "model.h"
#include "output.h"

Outputs render_templates(const char *folder, Ops ops, const char *library);

#endif
