"""Usage: convert.py MODEL bf16|f16 OUT.gguf
Writes a bf16 model of the hub for llama.cpp, without its tokeniser."""

import os
import sys
from pathlib import Path

import gguf
import model
import numpy as np


def main(name: str, dtype: str, path: str) -> None:
    folder = model.fetch(name)
    config, (_, tensors) = model.read_config(folder), model.open_tensors(folder)
    writer = gguf.GGUFWriter(f"{path}.new", "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(model.read_json(folder / "config.json")["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("none")

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, place in tensors.items():
        file, offset, _, shape = place.split()
        rows, columns = map(int, shape.split("x"))
        bits = np.frombuffer(os.pread(int(file), 2 * rows * columns, int(offset)), np.uint16)
        if "q_proj" in name or "k_proj" in name:  # it turns neighbours, and not a head's halves
            bits = bits.reshape(-1, 2, config["head_dim"] // 2, columns).swapaxes(1, 2)
        bits = bits.reshape(rows, columns)
        values = (bits.astype(np.uint32) << 16).view(np.float32)
        new_name = names.get_name(name, try_suffixes=[".weight"])
        if rows == 1:
            writer.add_tensor(new_name, values[0])
        elif dtype == "f16":
            writer.add_tensor(new_name, values.astype(np.float16))
        else:
            writer.add_tensor(new_name, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    Path(f"{path}.new").rename(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
