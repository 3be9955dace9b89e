/* Generated from nn/adam_w.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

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

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<
        4, f32,
        stage<adam_w_vf32, each<0, f32>, each<1, bf16>, each<2, f32>, each<3, f32>, per_call<4, f32>, per_call<5, f32>, per_call<6, f32>, float_attr<1>, float_attr<2>, float_attr<3>, float_attr<4>>,
        f32, f32, f32>(),
    map<
        4, f32,
        stage<adam_w_vf32, each<0, f32>, each<1, f32>, each<2, f32>, each<3, f32>, per_call<4, f32>, per_call<5, f32>, per_call<6, f32>, float_attr<1>, float_attr<2>, float_attr<3>, float_attr<4>>,
        f32, f32, f32>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_adam_w_on_cuda = {rows, OPF_COUNT(rows), nullptr};
