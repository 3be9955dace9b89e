/* Calls one of a kernel's functions, on kernel values or on plain numbers. */
#ifndef GEN_IR_TRACE_H
#define GEN_IR_TRACE_H

#include "ir/kernel.h"
#include "ir/recorder.h"

/* Reading an enum through `v` marks it as a selector of `op`. */
typedef struct {
    lua_State *L;
    Op *op;
    const Variant *variant;
    Stage stage;
    Recorder *recorder;
    Expression traced;
    Diagnostic failure; /* why the last step returned false */
} Call;

/* Fills in `traced`. */
bool trace(Call *call);

/* Runs the function on the sample's numbers. */
bool run_on_numbers(Call *call, const Sample *sample, double results[MAX_OUTPUTS]);

bool stage_sees_input(const Op *op, Stage stage, const Operand *input);
bool stage_sees_scalars(const Op *op, Stage stage);
bool stage_knows_rows(const Op *op, Stage stage);
const char *stage_name(const Op *op, Stage stage);
int stage_param_count(Stage stage);

/* Where the stage's function is written, or else the kernel. */
Place stage_place(const Op *op, Stage stage);

#endif
