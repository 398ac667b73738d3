"""Records what later releases must keep: `surface` adds to surface.json; `models` writes this format's folders."""

import dataclasses
import inspect
import json
import shutil
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import get_args
from unittest.mock import patch

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

import typer  # noqa: E402
from support import TOY_PAIRS, write_pairs  # noqa: E402

import dragoman  # noqa: E402
from dragoman.api.finding import open_model  # noqa: E402
from dragoman.bundle import FORMAT  # noqa: E402
from dragoman.cli import build_app  # noqa: E402
from dragoman.config import Settings, preset_names  # noqa: E402
from dragoman.engines.torch_engine import TorchEngine  # noqa: E402
from dragoman.interop.export import export  # noqa: E402
from dragoman.server import app, models  # noqa: E402
from dragoman.server.access import Access  # noqa: E402
from dragoman.server.service import Service  # noqa: E402
from dragoman.training.fitting import TrainingLoop  # noqa: E402

SOURCES = ["We see a bird.", "The cat sees a dog.", "She buys 12 apples."]
SMALL = {"width": 32, "encoder_layers": 1, "decoder_layers": 1, "batch_tokens": 400, "precision": "float32"}
KINDS = {
    "transformer": SMALL | {"encoder_layers": 2},
    "recurrent": SMALL | {"architecture": "recurrent", "tokenizer": "words"},
    "both-ways": SMALL,
    "firefox": SMALL | {"architecture": "ssru", "width": 64, "feed_forward": 64},
}


def surface():
    """One line for each thing that a program may rely on."""
    yield from _python_surface()
    for name, command in typer.main.get_command(build_app()).commands.items():
        for option in command.params:
            kind = "flag" if getattr(option, "is_flag", False) else "required" if option.required else "optional"
            names = option.opts if option.opts[0].startswith("-") else [option.metavar]
            yield from (f"command {name} {flag} {kind}" for flag in names)
    yield from (f"preset {name}" for name in preset_names())
    for name, field in Settings.model_fields.items():
        yield f"setting {name}, {field.default} where a manifest lacks it"
        yield from (f"setting {name}={value}" for value in get_args(field.annotation) if isinstance(value, str))
    yield from _http_surface()


def _python_surface():
    yield from (f"python {name}" for name in dragoman.__all__)
    things = {name: getattr(dragoman, name) for name in dragoman.__all__}
    for name, thing in things.items():
        members = {name: thing}
        if inspect.isclass(thing):
            fields = [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
            public = [key for key in [*vars(thing), *inspect.get_annotations(thing), *fields] if key[0] != "_"]
            yield from (f"python {name}.{key}" for key in public)
            members = {f"{name}.{key}": getattr(thing, key, None) for key in public}
        for label, function in members.items():
            if inspect.isfunction(function):
                for at, parameter in enumerate(inspect.signature(function).parameters.values()):
                    place = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else f"argument {at}"
                    default = "required" if parameter.default is parameter.empty else f"= {parameter.default!r}"
                    yield f"python {label}({place} {parameter.name}) {default}"


def _http_surface():
    chosen = models.choose_models([str(HERE / "format-1" / "transformer")], None, None)
    served = models.open_models(chosen, [], [], "cpu", 1, print)
    with closing(Service(served, 1)) as service:
        described = app.build_app(service, Access(None, True)).openapi()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            yield f"route {method.upper()} {path}"
            for media, body in route.get("requestBody", {}).get("content", {}).items():
                yield from (f"route {path} takes {key} as {media}" for key in body["schema"].get("properties", ()))
            schema = route["responses"]["200"].get("content", {}).get("application/json", {}).get("schema", {})
            name = schema.get("items", schema).get("$ref", "").rpartition("/")[2]
            keys = described["components"]["schemas"].get(name, {}).get("properties", ())
            yield from (f"route {path} gives {key}" for key in keys)


def probabilities(model):
    """Of each token of a toy pair: any change to how the weights are read shows here."""
    bundle, (source, target) = open_model(str(model)).for_pair("en", "fr"), TOY_PAIRS[0]
    ids = bundle.vocabulary.source.encode([source]), bundle.vocabulary.target.encode([target])
    return [choice.probability for choice in TorchEngine.open([bundle], "cpu", None).trace(*ids)[0]]


def make_models(folder, scratch):
    from interop.random_models import save_m2m100, save_marian, save_t5

    expected = {}
    for name, settings in KINDS.items():
        corpus = write_pairs(scratch / "pairs.tsv", TOY_PAIRS)
        options = {"steps": 700, "settings": settings, "both_ways": name == "both-ways"}
        model = dragoman.train(corpus, "en", "fr", folder / name, **options)
        shutil.rmtree(model / "training")
        translations = dragoman.load(model, target="fr").translate(SOURCES)
        expected[name] = {"translations": dict(zip(SOURCES, translations, strict=True))}
    families = {"opus-mt": save_marian, "t5": save_t5, "m2m-100": save_m2m100}
    for name, save in families.items():
        (scratch / name).mkdir()
        with patch.dict("os.environ", DRAGOMAN_CACHE=str(scratch)):
            shutil.copytree(open_model(str(save(scratch / name, d_model=8).folder)).folder, folder / name)
        expected[name] = {"translations": {}}
    with patch.dict("os.environ", DRAGOMAN_CACHE=str(scratch)):
        export(open_model(str(folder / "firefox")), "firefox", scratch / "exported")
        shutil.copytree(open_model(str(scratch / "exported")).folder, folder / "firefox-read-back")
    expected["firefox-read-back"] = {"translations": {}}
    for name, facts in expected.items():
        facts["probabilities"] = probabilities(folder / name)

    corpus = write_pairs(folder / "checkpoint.tsv", TOY_PAIRS[:120])
    settings = SMALL | {"width": 16, "shortlist": 50, "embedding_sharing": 1}
    options = {"steps": 40, "checkpoint_every": 30, "settings": settings}
    with patch.object(TrainingLoop, "_status", _stop_after(30)), suppress(KeyboardInterrupt):
        dragoman.train(corpus, "en", "fr", folder / "checkpoint", **options)
    (folder / "checkpoint" / "training" / "lock").unlink(missing_ok=True)
    whole = dragoman.train(corpus, "en", "fr", scratch / "whole", **options)
    last = json.loads((whole / "metrics.jsonl").read_text().splitlines()[-1])
    facts = {"models": expected, "checkpoint": {"step": 30, "valid_loss": last["valid_loss"]}}
    (folder / "expected.json").write_text(json.dumps(facts, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _stop_after(step):
    def status(loop, _):
        if loop.at.step > step:
            raise KeyboardInterrupt
        return ""

    return status


if __name__ == "__main__":
    if sys.argv[1:] == ["models"]:
        (folder := HERE / f"format-{FORMAT}").mkdir()  # A format's folders are never made again.
        with tempfile.TemporaryDirectory() as scratch:
            make_models(folder, Path(scratch))
    elif sys.argv[1:] == ["surface"]:
        path = HERE / "surface.json"
        pinned = json.loads(path.read_text()) if path.exists() else []
        path.write_text(json.dumps(sorted({*pinned, *surface()}), indent=0) + "\n")
    else:
        sys.exit(__doc__)
