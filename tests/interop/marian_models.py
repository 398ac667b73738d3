"""Small random models in the layout of OPUS-MT, saved by `transformers` itself."""

import io
import json

import sentencepiece
import torch
from support import TOY_PAIRS


def save_marian(tmp_path, codes=(), separate=False, **changes):
    """Gives the folder, the model and its tokenizer."""
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    parts, folder, sides = tmp_path / "parts", tmp_path / "opus-mt-en-fr", []
    parts.mkdir()
    for name, texts in zip(("source.spm", "target.spm"), zip(*TOY_PAIRS[:300], strict=True), strict=True):
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts), model_writer=(model := io.BytesIO()), vocab_size=90, minloglevel=2
        )
        (parts / name).write_bytes(model.getvalue())
        cutter = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        sides.append({cutter.id_to_piece(index) for index in range(3, len(cutter))})
    joint = ["</s>", "<unk>", *sorted(sides[0] | sides[1]), *codes, "<pad>"]
    for name, pieces in (("vocab.json", joint), ("target_vocab.json", [*joint[:2], *joint[-2:1:-1], "<pad>"])):
        (parts / name).write_text(json.dumps({piece: index for index, piece in enumerate(pieces)}))
    files = [str(parts / name) for name in ("source.spm", "target.spm", "vocab.json", "target_vocab.json")]
    tokenizer = MarianTokenizer(*files[: 3 + separate], source_lang="en", target_lang="fr", separate_vocabs=separate)

    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 48}
    options = {f"{stack}_{key}": value for stack in ("encoder", "decoder") for key, value in sizes.items()}
    options |= {"d_model": 32, "activation_function": "swish", "scale_embedding": True, "init_std": 0.2}
    options |= {"vocab_size": len(joint), "pad_token_id": len(joint) - 1, "decoder_start_token_id": len(joint) - 1}
    options |= {"eos_token_id": 0, "forced_eos_token_id": None, "share_encoder_decoder_embeddings": not separate}
    torch.manual_seed(0)
    model = MarianMTModel(MarianConfig(**options | changes)).eval()
    with torch.no_grad():
        for weight in [model.final_logits_bias, *(weight for weight in model.parameters() if weight.dim() == 1)]:
            weight += 0.2 * torch.randn_like(weight)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / "README.md").write_text("---\ntags:\n- translation\nlicense: cc-by-4.0\n---\n")
    return folder, model, tokenizer
