"""Download SmolLM3-3B from its makers, and write it in llama.cpp's format: convert.py OUT.gguf.

llama.cpp's own converter needs torch and transformers, and most of its packages leave it out.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
REVISION = "fcdab600285a1a9288ed2b08a38e2499bb9cca79"
ARCHITECTURE = gguf.MODEL_ARCH.SMOLLM3
TOOL_CALLS = r"""content.lstrip("\n") -}}
{%- for call in message.tool_calls or [] -%}
{{- '<tool_call>\n{"name": "' ~ call.function.name ~ '", "arguments": ' -}}
{{- call.function.arguments | tojson ~ '}\n</tool_call>' -}}
{%- endfor -%}
{{- """
TEMPLATE_CHANGES = {
    # Reasoning would take most of the time.
    "{%- if enable_thinking -%}": "{%- if false -%}",
    # A conversation has dates of its own, and a reply should not depend on the day of the run.
    r'"Today Date: " ~ today ~ "\n"': '""',
    # llama.cpp learns how a tool call looks from the earlier ones, which the makers leave out.
    r'content.lstrip("\n") + ': TOOL_CALLS,
}


def add_sizes(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_name(REPOSITORY)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_vocabulary(writer: gguf.GGUFWriter, config: dict, tokenizer: dict) -> None:
    kinds = dict.fromkeys(tokenizer["model"]["vocab"], gguf.TokenType.NORMAL)
    ids = dict(tokenizer["model"]["vocab"])
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        kinds[added["content"]], ids[added["content"]] = kind, added["id"]
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[token] for token in tokens])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def add_template(writer: gguf.GGUFWriter, template: str) -> None:
    for old, new in TEMPLATE_CHANGES.items():
        assert template.count(old) == 1, old
        template = template.replace(old, new)
    writer.add_chat_template(template)


def add_weights(writer: gguf.GGUFWriter, config: dict, file: Path) -> None:
    """All are bfloat16, which numpy lacks, so they stay bytes."""
    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    with gguf.utility.SafetensorsLocal(file) as tensors:
        for name, tensor in tensors.items():
            halves = tensor.mmap_bytes().view("<u2").reshape(tensor.shape)
            if "q_proj" in name or "k_proj" in name:
                # llama.cpp rotates neighbouring rows, and transformers the two halves of a head.
                heads = halves.reshape(-1, 2, half_head, tensor.shape[1])
                halves = heads.swapaxes(1, 2).reshape(tensor.shape)
            name = names.get_name(name, try_suffixes=(".weight",))
            if halves.ndim == 1:
                writer.add_tensor(name, (halves.astype(np.uint32) << 16).view(np.float32))
            else:
                kind = gguf.GGMLQuantizationType.BF16
                writer.add_tensor(name, halves.view(np.uint8), raw_dtype=kind)


def convert(out: str) -> None:
    folder = Path(snapshot_download(REPOSITORY, revision=REVISION))
    config, tokenizer = (
        json.loads((folder / name).read_bytes()) for name in ("config.json", "tokenizer.json")
    )
    writer = gguf.GGUFWriter(out, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    add_sizes(writer, config)
    add_vocabulary(writer, config, tokenizer)
    add_template(writer, (folder / "chat_template.jinja").read_text(encoding="utf-8"))
    for file in sorted(folder.glob("*.safetensors")):
        add_weights(writer, config, file)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1])
