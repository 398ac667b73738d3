"""Small random models in the layout of each family, saved by `transformers` itself."""

import io
import json
from typing import Any, NamedTuple

import sentencepiece
import torch
from support import TOY_PAIRS

SIZES = {"layers": 2, "attention_heads": 4, "ffn_dim": 48}
FAIRSEQ_SHAPE = {f"{stack}_{key}": value for stack in ("encoder", "decoder") for key, value in SIZES.items()}
FAIRSEQ_SHAPE |= {"d_model": 32, "scale_embedding": True, "init_std": 0.2}
BOTH_SIDES = [text for pair in TOY_PAIRS[:300] for text in pair]


class Saved(NamedTuple):
    folder: Any
    model: Any
    tokenizer: Any


def cutter(texts, **options):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=(model := io.BytesIO()), vocab_size=90, minloglevel=2, **options
    )
    return model.getvalue()


def pieces_of(data):
    model = sentencepiece.SentencePieceProcessor(model_proto=data)
    return [model.id_to_piece(index) for index in range(3, len(model))]


def save(folder, kind, config, tokenizer):
    torch.manual_seed(0)
    model = kind(config).eval()
    with torch.no_grad():
        biases = [model.final_logits_bias] if hasattr(model, "final_logits_bias") else []
        for weight in [*biases, *(weight for weight in model.parameters() if weight.dim() == 1)]:
            weight += 0.2 * torch.randn_like(weight)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / "README.md").write_text("---\ntags:\n- translation\nlicense: cc-by-4.0\n---\n")
    return Saved(folder, model, tokenizer)


def save_marian(tmp_path, codes=(), separate=False, **changes):
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    (parts := tmp_path / "parts").mkdir()
    listed = set()
    for name, texts in zip(("source.spm", "target.spm"), zip(*TOY_PAIRS[:300], strict=True), strict=True):
        (parts / name).write_bytes(data := cutter(texts))
        listed |= set(pieces_of(data))
    joint = ["</s>", "<unk>", *sorted(listed), *codes, "<pad>"]
    for name, pieces in (("vocab.json", joint), ("target_vocab.json", [*joint[:2], *joint[-2:1:-1], "<pad>"])):
        (parts / name).write_text(json.dumps({piece: index for index, piece in enumerate(pieces)}))
    files = [str(parts / name) for name in ("source.spm", "target.spm", "vocab.json", "target_vocab.json")]
    tokenizer = MarianTokenizer(*files[: 3 + separate], source_lang="en", target_lang="fr", separate_vocabs=separate)

    options = FAIRSEQ_SHAPE | {"activation_function": "swish", "vocab_size": len(joint)}
    options |= {"pad_token_id": len(joint) - 1, "decoder_start_token_id": len(joint) - 1}
    options |= {"eos_token_id": 0, "forced_eos_token_id": None, "share_encoder_decoder_embeddings": not separate}
    return save(tmp_path / "opus-mt-en-fr", MarianMTModel, MarianConfig(**options | changes), tokenizer)


def save_t5(tmp_path, tags=(), **changes):
    """With `tags`, it is asked as MADLAD-400 is."""
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    (parts := tmp_path / "parts").mkdir()
    texts = BOTH_SIDES + ["translate English to French: German"] * 9
    special = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1, "user_defined_symbols": list(tags)}
    (parts / "spiece.model").write_bytes(cutter(texts, **special))
    tokenizer = T5Tokenizer.from_pretrained(parts, extra_ids=4)
    tasks = {
        f"translation_en_to_{code}": {"prefix": f"translate English to {name}: "}
        for code, name in (("de", "German"), ("fr", "French"))
    }
    options = {"d_model": 32, "d_kv": 6, "d_ff": 48, "num_layers": 2, "num_heads": 4, "vocab_size": 100}
    options |= {"decoder_start_token_id": 0, "task_specific_params": None if tags else tasks}
    options |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 20}
    return save(tmp_path / "t5", T5ForConditionalGeneration, T5Config(**options | changes), tokenizer)


def save_m2m100(tmp_path, nllb=False, **changes):
    from transformers import M2M100Config, M2M100ForConditionalGeneration, M2M100Tokenizer, NllbTokenizer

    (parts := tmp_path / "parts").mkdir()
    (parts / "sentencepiece.bpe.model").write_bytes(data := cutter(BOTH_SIDES, model_type="bpe"))
    if nllb:
        tags = ["deu_Latn", "eng_Latn", "fra_Latn", "zho_Hans", "zho_Hant"]
        tokenizer = NllbTokenizer.from_pretrained(parts, src_lang="eng_Latn", extra_special_tokens=tags)
    else:
        pieces = ["<s>", "<pad>", "</s>", "<unk>", *sorted(pieces_of(data))]
        (parts / "vocab.json").write_text(json.dumps({piece: index for index, piece in enumerate(pieces)}))
        files = str(parts / "vocab.json"), str(parts / "sentencepiece.bpe.model")
        tokenizer = M2M100Tokenizer(*files, src_lang="en", tgt_lang="fr")
    config = M2M100Config(**FAIRSEQ_SHAPE | {"vocab_size": 304} | changes)
    return save(tmp_path / "m2m", M2M100ForConditionalGeneration, config, tokenizer)
