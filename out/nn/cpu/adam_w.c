/* Generated from nn/adam_w.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 new_weight, new_m, new_s;
} adam_w_vf32_outputs;

/* t1 = slope * slope_scale; t2 = beta1 * m + (1 - beta1) * t1; t3 = beta2 * s + (1 - beta2) * t1
 * * t1; t4 = sqrt(t3 / (1 - exp(step * log(beta2)))) + epsilon; t5 = decay * weight + t2 / (1 -
 * exp(step * log(beta1))) / t4; new_weight = weight - rate * t5; new_m = t2; new_s = t3 */
OPF_INLINE adam_w_vf32_outputs adam_w_vf32(vf32 weight, vf32 slope, vf32 m, vf32 s, vf32 rate,
                                           vf32 step, vf32 slope_scale, vf32 beta1, vf32 beta2,
                                           vf32 epsilon, vf32 decay) {
    const vf32 t1 = vf32_mul(slope, slope_scale);
    const vf32 t2 = vf32_mul(vf32_sub(vf32_splat(1.0), beta1), t1);
    const vf32 t3 = vf32_add(vf32_mul(beta1, m), t2);
    const vf32 t4 = vf32_mul(vf32_sub(vf32_splat(1.0), beta2), t1);
    const vf32 t5 = vf32_add(vf32_mul(beta2, s), vf32_mul(t4, t1));
    const vf32 t6 = vf32_exp(vf32_mul(step, vf32_log(beta1)));
    const vf32 t7 = vf32_exp(vf32_mul(step, vf32_log(beta2)));
    const vf32 t8 = vf32_div(t3, vf32_sub(vf32_splat(1.0), t6));
    const vf32 t9 = vf32_div(t5, vf32_sub(vf32_splat(1.0), t7));
    const vf32 t10 = vf32_div(t8, vf32_add(vf32_sqrt(t9), epsilon));
    const vf32 t11 = vf32_mul(rate, vf32_add(vf32_mul(decay, weight), t10));
    return (adam_w_vf32_outputs){vf32_sub(weight, t11), t3, t5};
}

#define OPF_KERNEL adam_w_bf16, f32, \
    (adam_w_vf32, ELEMENT(0, f32), ELEMENT(1, bf16), ELEMENT(2, f32), ELEMENT(3, f32), SINGLE(4, f32), SINGLE(5, f32), SINGLE(6, f32), SCALAR(1, real), SCALAR(2, real), SCALAR(3, real), SCALAR(4, real)), \
    (OUTPUT(0, f32, .new_weight), OUTPUT(1, f32, .new_m), OUTPUT(2, f32, .new_s))
#include "cpu/loops/map.h"

#define OPF_KERNEL adam_w_f32, f32, \
    (adam_w_vf32, ELEMENT(0, f32), ELEMENT(1, f32), ELEMENT(2, f32), ELEMENT(3, f32), SINGLE(4, f32), SINGLE(5, f32), SINGLE(6, f32), SCALAR(1, real), SCALAR(2, real), SCALAR(3, real), SCALAR(4, real)), \
    (OUTPUT(0, f32, .new_weight), OUTPUT(1, f32, .new_m), OUTPUT(2, f32, .new_s))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opfnn_adam_w_kernels)[] = {
    {OPF_MAP_KERNELS(adam_w_bf16)},
    {OPF_MAP_KERNELS(adam_w_f32)},
};

#endif
