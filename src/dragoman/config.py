"""Every setting, with its bounds, and the ways to give one: a preset, a TOML file, or `key=value`.

The defaults here are only a base. `training/recipe.py` fits most of them to the corpus, the time and the machine.
"""

import difflib
import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from dragoman.errors import DragomanError
from dragoman.files import decode, read_bytes

PRESETS = Path(__file__).parent / "presets"
MAX_BEAM = 100

# The engines that run Firefox's models know one layout, and multiply their 8-bit matrices in tiles of this many.
SSRU_LAYOUT = {
    "norm": "post",
    "final_norm": False,
    "positions": "sinusoidal-marian",
    "bias": True,
    "activation": "relu",
    "gated": False,
}
SSRU_TILE = 64

Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]
BelowOne = Annotated[float, Field(ge=0, lt=1)]
Positive = Annotated[float, Field(gt=0)]


class Settings(BaseModel):
    """`scripts/make-reference.py` makes the manual's page from these docstrings and the headings between them.

    "Automatic" marks a setting that the recipe fills in, and may be followed by its usual choice.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # Vocabulary and data
    tokenizer: Literal["bpe", "unigram", "words", "marian", "t5", "m2m_100", "firefox", "quickmt"] = "bpe"
    """`bpe` and `unigram` cut words into subwords, and `words` does not. The others come with published models."""
    vocab_size: Annotated[int, Field(ge=1, le=1_000_000)] = 4000
    """The most entries in the vocabulary; it is raised if the alphabet needs more. Automatic."""
    lowercase: bool = False
    """With `words`, ignore letter case."""
    word_split: Literal["moses", "non-word"] = "moses"
    """With `words`, split by Moses' rules, or at every non-word character, which loses punctuation."""
    min_frequency: Count = 1
    """With `words`, leave out words that occur less often than this."""
    max_length: Annotated[int, Field(ge=3, le=512)] = 256
    """Drop pairs with more tokens than this on a side, counting the start and end tokens."""
    max_pairs: Count | None = None
    """Use an even sample of this many pairs, when the time is too short for all. Automatic."""
    drop_unknown: bool = False
    """With `words`, drop pairs that have a word outside the vocabulary."""
    teach: bool = False
    """Add examples that teach the model to copy names, numbers and placeholders. Automatic: on for subwords."""
    formality_tags: bool = False
    """Learn to follow `--formality`, if the corpus has both forms of address. Automatic: as `teach`."""

    # Every architecture
    architecture: Literal["transformer", "recurrent", "t5", "ssru"] = "transformer"
    """The kind of network. `ssru` is Firefox's, and has a fixed layout."""
    width: Annotated[int, Field(ge=2, le=8192)] = 128
    """The size of the vector that stands for a token. Automatic."""
    encoder_layers: Annotated[int, Field(ge=1, le=64)] = 3
    """The number of layers that read the source. Automatic: 3, or 1 if recurrent."""
    decoder_layers: Annotated[int, Field(ge=1, le=64)] = 2
    """The number of layers that write the translation. Automatic: 2, or 1 if recurrent."""
    dropout: BelowOne = 0.0
    """The share of activations that are dropped in training. Automatic."""

    # The Transformer
    heads: Count = 4
    """The number of attention heads. Automatic: one for each 32 of width."""
    head_width: Count | None = None
    """In a T5, the size of a head. Without it, the heads share the width."""
    feed_forward: Annotated[int, Field(ge=1, le=65536)] = 512
    """The inner width of the feed-forward layers. Automatic: twice the width."""
    activation: Literal["relu", "gelu", "gelu-tanh", "swish"] = "relu"
    """The activation function of those layers. Automatic: `swish`."""
    gated: bool = False
    """Give those layers a gate. Automatic: on."""
    norm: Literal["pre", "post"] = "pre"
    """Normalise before or after each sublayer."""
    final_norm: bool = True
    """Also normalise after the last layer."""
    positions: Literal["rotary", "sinusoidal", "sinusoidal-halves", "sinusoidal-fairseq", "sinusoidal-marian"] = (
        "rotary"
    )
    """How word order is encoded. The last three are those of OPUS-MT, M2M-100 and Firefox."""
    bias: bool = False
    """Give the linear layers a bias."""
    tie_embeddings: bool = True
    """Use one matrix for both sides' embeddings and the output layer. Automatic: on for subwords."""
    init: Literal["zero-output", "xavier"] = "zero-output"
    """How the weights are initialised."""

    # T5
    position_buckets: Annotated[int, Field(ge=4, le=1024)] = 32
    """How many distances the position bias tells apart."""
    position_distance: Annotated[int, Field(ge=4)] = 128
    """The greatest distance that it tells apart."""

    # Recurrent models
    cell: Literal["rnn", "gru", "lstm"] = "gru"
    """The kind of recurrent cell."""
    bidirectional: bool = False
    """Read the source in both directions. Automatic: on."""
    attention: Literal["none", "additive", "multiplicative"] = "multiplicative"
    """How the decoder looks back at the source."""
    reverse_source: bool = False
    """Read the source backwards."""
    embedding_relu: bool = False
    """Apply a ReLU to the decoder's embedding."""

    # Learning
    steps: Count | None = None
    """The same as `--steps`, which overrides it."""
    epochs: Count | None = None
    """The same as `--epochs`, which overrides it."""
    batch_tokens: Count = 1024
    """The tokens in a batch, counted on the longer side. Automatic."""
    batch_sentences: Count | None = None
    """The pairs in a batch, in place of `batch_tokens`."""
    accumulate: Count = 1
    """How many batches make one step."""
    teacher_forcing: Share = 1.0
    """The chance that a sentence is fed its true tokens instead of the model's guesses."""
    label_smoothing: BelowOne = 0.1
    """The share of each target's probability that is spread over the other tokens."""
    word_dropout: BelowOne = 0.0
    """The share of input tokens that are hidden from the model. Automatic."""
    word_substitution: BelowOne = 0.0
    """The share of aligned words that are replaced on both sides. Not with `--back-translate` or a base of several
    directions. Automatic.
    """
    concatenation: BelowOne = 0.0
    """The share of batches in which short pairs are joined in twos. Only for one direction, and not with
    `--back-translate`. Automatic.
    """
    reverse_share: BelowOne = 0.0
    """The share of batches that are learnt from target to source, with the same restrictions. Automatic."""
    guided_alignment: Annotated[float, Field(ge=0)] = 0.0
    """The weight of a loss that draws attention towards the corpus's word alignments. Automatic."""
    embedding_sharing: Annotated[float, Field(ge=0)] = 0.0
    """How much a token learns from its translations and similar spellings. Needs `tie_embeddings`. Automatic."""
    shortlist: Count | None = None
    """For most of the run, score each batch against its own tokens and only this many others. Automatic."""
    rank: Count | None = None
    """With `--base`, learn only low-rank updates (LoRA) of this rank. Automatic: 32 for a published base."""
    optimizer: Literal["kron", "muon", "adam"] = "muon"
    """The method for the hidden matrices; the other weights learn by AdamW. Automatic: `kron` for a new Transformer on
    a CPU.
    """
    learning_rate: Positive = 5e-3
    """The peak learning rate. Automatic."""
    embedding_rate: Positive = 1.0
    """The embeddings' rate, as a multiple of that. Automatic."""
    beta1: BelowOne = 0.9
    """Adam's decay rate for the mean of the gradients."""
    beta2: BelowOne = 0.98
    """Adam's decay rate for the mean of their squares."""
    eps: Positive = 1e-9
    """The constant that keeps Adam from dividing by zero."""
    weight_decay: Annotated[float, Field(ge=0)] = 0.1
    """How strongly the weights are pulled towards zero. Automatic."""
    clip: Positive | None = None
    """A limit on the gradient's norm. Automatic: none, or 1 if recurrent."""
    schedule: Literal["linear", "constant", "inverse-sqrt"] = "linear"
    """How the rate changes after the warm-up. `linear` falls to zero over the last 70% of the run."""
    warmup_steps: Count = 100
    """The steps over which the rate rises. Automatic."""
    precision: Literal["float32", "bfloat16"] = "float32"
    """The type of float that training computes in. Automatic: `bfloat16` where the hardware has it."""

    # Which weights are kept
    validations: Count = 8
    """How often the run is validated. Automatic."""
    valid_pairs: Count = 2000
    """The most pairs that a validation uses. Automatic."""
    keep_by: Literal["loss", "accuracy"] = "loss"
    """The validation measure that picks the best weights. Automatic."""
    patience: Count | None = None
    """Stop after this many validations without a gain."""
    average: Count = 1
    """Average the weights of this many validations, and keep the result if it beats the best one."""
    average_of: Literal["best", "last"] = "best"
    """Which validations are averaged."""

    # Search
    beam: Annotated[int, Field(ge=1, le=MAX_BEAM)] = 5
    """How many hypotheses the search keeps."""
    length_penalty: Annotated[float, Field(ge=0)] = 1.0
    """A score is the log-probability divided by the length to this power. Automatic: 1 to 1.5."""
    max_output: Annotated[int, Field(ge=1, le=512)] = 512
    """The most tokens in a translation."""

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.steps and self.epochs:
            raise ValueError("steps and epochs each set the length of the run; give only one")
        if self.architecture == "ssru":
            if self.tokenizer not in ("unigram", "firefox"):
                raise ValueError("architecture=ssru, the shape of Firefox's models, needs tokenizer=unigram")
            if self.width % SSRU_TILE or self.feed_forward % SSRU_TILE:
                raise ValueError(f"with architecture=ssru, width and feed_forward must be multiples of {SSRU_TILE}")
            if changed := [key for key, value in SSRU_LAYOUT.items() if getattr(self, key) != value]:
                raise ValueError(f"architecture=ssru has a fixed layout; leave out the setting {changed[0]}")
        if self.architecture in ("transformer", "ssru"):
            if self.width % (2 * self.heads):
                raise ValueError(f"width ({self.width}) must be a multiple of twice the heads ({self.heads})")
            if self.tie_embeddings and self.tokenizer == "words":
                raise ValueError("word vocabularies are one a side, so they need tie_embeddings=false")
        if self.architecture == "t5":
            if self.tokenizer == "words":
                raise ValueError("a T5 has one vocabulary for both sides, so it needs subwords")
            if self.position_distance <= self.position_buckets // 2:
                raise ValueError("position_distance must be more than half of position_buckets")
        if self.teach and self.tokenizer == "words":
            raise ValueError("teach needs subwords; set teach=false or tokenizer=bpe")
        if self.reverse_share and self.tokenizer == "words":
            raise ValueError("reverse_share needs one vocabulary for both sides; set it to 0, or tokenizer=bpe")
        if self.embedding_sharing and not self.tie_embeddings:
            raise ValueError("embedding_sharing needs tie_embeddings=true, and so subwords; or set it to 0")
        return self

    @property
    def is_published(self) -> bool:
        """Whether the model, or the one that it was fine-tuned from, was trained elsewhere and on far more text."""
        return self.tokenizer not in ("bpe", "unigram", "words")


# (a setting, its values): the settings that count only then
_ONLY_WITH = {
    ("architecture", "transformer", "t5", "ssru"): "heads feed_forward tie_embeddings init embedding_sharing",
    ("architecture", "transformer", "t5"): "activation gated",
    ("architecture", "transformer"): "norm final_norm positions bias",
    ("architecture", "t5"): "head_width position_buckets position_distance",
    ("architecture", "recurrent"): "cell bidirectional attention reverse_source embedding_relu",
    ("tokenizer", "words"): "word_split lowercase min_frequency drop_unknown",
    ("schedule", "linear", "inverse-sqrt"): "warmup_steps",
}


def make_settings(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        raise DragomanError(_explain(error)) from None


def gather_choices(preset: str | None, config: str | Path | None, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """What the user chose, each value checked. The overrides win over the file, and the file over the preset."""
    own = {} if config is None else _checked(_read_toml(Path(config)), f"{config}: ")
    own |= _checked(overrides, "")
    choices = ({} if preset is None else _checked(_read_toml(_preset_path(preset)), "")) | own
    for (switch, *values), keys in _ONLY_WITH.items():
        if choices.get(switch, Settings.model_fields[switch].default) not in values:
            for key in keys.split():
                if key in own and own[key] != Settings.model_fields[key].default:
                    raise DragomanError(f"the setting {key} has no effect without {switch}={' or '.join(values)}")
    return choices


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    for assignment in (assignments := list(assignments)):
        if "=" not in assignment:
            raise DragomanError(f"--set {assignment} needs a value, as in --set dropout=0.1")
    return {key.strip(): value.strip() for key, value in (item.split("=", 1) for item in assignments)}


def parse_duration(duration: str | float) -> float:
    """Seconds, from a number of them or from text such as 90s, 5m or 1h30m."""
    number = r"(\d+(?:\.\d+)?)\s*"
    found = re.fullmatch(rf"(?:{number}h\s*)?(?:{number}m(?:in)?\s*)?(?:{number}s?)?", str(duration).strip().lower())
    seconds = sum(float(n or 0) * unit for n, unit in zip(found.groups(), (3600, 60, 1), strict=True)) if found else 0
    if not 0 < seconds < math.inf:
        raise DragomanError(f"--time {duration} is not a length of time; write it like 90s, 5m or 2h")
    return seconds


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def _preset_path(name: str) -> Path:
    if name not in preset_names():
        raise DragomanError(f"there is no preset {name!r}; choose from {', '.join(preset_names())}")
    return PRESETS / f"{name}.toml"


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(read_bytes(path), str(path)))
    except tomllib.TOMLDecodeError as error:
        raise DragomanError(f'{path}: {error}; write one setting a line, like width = 256 or cell = "gru"') from None


def _checked(values: Mapping[str, Any], where: str) -> dict[str, Any]:
    """Each value in its proper type. Whether they fit together is known only once the recipe has filled the rest."""
    # Steps and epochs are two ways to say one thing, so either replaces both of an earlier source.
    checked: dict[str, Any] = {"steps": None, "epochs": None} if {"steps", "epochs"} & set(values) else {}
    if "batch_tokens" in values:
        checked["batch_sentences"] = None
    for key, value in values.items():
        if key not in Settings.model_fields:
            if isinstance(value, dict):
                raise DragomanError(f"{where}settings have no sections; remove the line [{key}]")
            nearest = difflib.get_close_matches(key.lower().rpartition(".")[2], Settings.model_fields, 1, 0)[0]
            raise DragomanError(f"{where}unknown setting {key!r}; did you mean {nearest!r}?")
        field = Settings.model_fields[key]
        if field.default is None and value == "none":
            value = None
        try:
            checked[key] = TypeAdapter(field.rebuild_annotation()).validate_python(value)
        except ValidationError as error:
            raise DragomanError(f"{where}setting {key}={value}: {_explain(error)}") from None
    return checked


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    message = first["msg"].removeprefix("Value error, ").replace("Input", "it")
    return f"setting {first['loc'][0]}: {message}" if first["loc"] else message
