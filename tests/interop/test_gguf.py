"""Finding a GGUF model: on the hub, in the catalogue and as a teacher. No weights are loaded."""

import json

import gguf
import pytest
from scripted import chat_server
from support import TOY_PAIRS, cli, train_tiny

import dragoman
from dragoman.api.finding import find_route
from dragoman.backends.chat.families import families

BEST = "tencent/Hy-MT3-1.8B-GGUF"


def write_header(path, name="", has_template=True):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_name(name)
    writer.add_context_length(8192)
    writer.add_token_list(["a", "b"])
    writer.add_token_types([1, 1])
    if has_template:
        writer.add_chat_template("{{ messages }}")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path


@pytest.fixture
def publish(hub, tmp_path, monkeypatch):
    """The hub's stand-in, which also lists files and stores them as its client does."""
    import huggingface_hub

    get = huggingface_hub.hf_hub_download
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))

    def stored(repository, file, cache):
        return cache / f"models--{repository.replace('/', '--')}" / "snapshots" / "1" / file

    def download(repository, file, cache_dir, dry_run=False, **_):
        found = get(repository, file, dry_run)
        if not dry_run:
            stored(repository, file, cache_dir).parent.mkdir(parents=True, exist_ok=True)
            stored(repository, file, cache_dir).write_bytes(found.read_bytes())
        return found if dry_run else stored(repository, file, cache_dir)

    def from_cache(repository, file, cache):
        return str(stored(repository, file, cache)) if cache and stored(repository, file, cache).exists() else None

    def list_files(repository):
        return [path.name for path in get(repository, "").iterdir()]

    for name, function in (
        ("hf_hub_download", download),
        ("try_to_load_from_cache", from_cache),
        ("list_repo_files", list_files),
    ):
        monkeypatch.setattr(huggingface_hub, name, function)

    def publish(repository, *files):
        (folder := tmp_path / "hub").mkdir()
        hub.models[repository] = folder
        for file in files:
            write_header(folder / file)

    return publish


def test_the_best_quality_says_what_it_costs_before_it_downloads_and_then_needs_no_network(publish, hub):
    publish(BEST, "Hy-MT3-1.8B-Q8_0.gguf", "Hy-MT3-1.8B-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf")
    (backend,) = find_route([], "de", "zh-TW", (told := []).append, "best")
    assert (
        all(part in told[0] for part in (BEST, "1,350 MB", "apache-2.0", "slow on a CPU")) and "Downloading" in told[1]
    )
    assert (backend.files()[0].name, backend.family) == ("Hy-MT3-1.8B-Q4_K_M.gguf", families()["hy-mt"])
    hub.reachable = False
    assert find_route([], "fr", "en", told.append, "best")[0].files() == backend.files()

    def row():
        rows = json.loads(cli("models", "--from", "de", "--to", "ja", "--json").out)
        return next((row["installed"], row["default"]) for row in rows if row["model"] == f"hf:{BEST}")

    assert row() == (True, False)
    assert cli("models", "remove", "Hy-MT3-1.8B-GGUF").status == 0 and row() == (False, False)


def test_a_quantisation_is_chosen_by_name_with_all_its_parts(publish):
    publish("a/m-GGUF", "m.IQ4_XS.gguf", "m.q6_k-00001-of-00002.gguf", "m.q6_k-00002-of-00002.gguf")
    assert "one of IQ4_XS, q6_k" in cli("models", "download", "a/m-GGUF").err
    assert cli("models", "download", "a/m-GGUF:Q6_K").err.count("Downloading") == 2
    (backend,) = find_route(["hf:a/m-GGUF:Q6_K"], "en", "fr")
    assert backend.files()[0].name == "m.q6_k-00001-of-00002.gguf" and "hf:a/m-GGUF" in cli("models").out


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--from", "en", "--to", "qu"], "no language model from English to Quechua"),
        (["--from", "en", "--to", "fr", "-m", "en-fr"], "give only one"),
        (["--to", "fr"], "both --from and --to"),
        (["--from", "en", "--to", "fr"], "cannot be reached"),
    ],
)
def test_the_best_quality_never_falls_back_in_silence(publish, hub, flags, said):
    hub.reachable = False
    done = cli("translate", "--quality", "best", *flags, "Hello.")
    assert (done.status, done.out) == (2, "") and said in done.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "has_template", "family"),
    [("TranslateGemma 4B", True, "translategemma"), ("Llama", True, "general"), ("Llama", False, "completion")],
)
def test_a_files_family_is_read_from_inside_it(tmp_path, name, has_template, family):
    (backend,) = find_route([str(write_header(tmp_path / "model.GGUF", name, has_template))], "en", "fr")
    assert backend.family == families()[family]


@pytest.mark.parametrize("length", [0, 3, 30, 100])
def test_the_start_of_a_file_is_refused(tmp_path, length):
    (path := tmp_path / "cut.gguf").write_bytes(write_header(tmp_path / "whole.gguf").read_bytes()[:length])
    with pytest.raises(dragoman.DragomanError, match="download it again"):
        find_route([str(path)], "en", "fr")


def test_a_language_model_teaches(tmp_path):
    pairs = TOY_PAIRS[:40]
    with chat_server(dict(pairs).get) as server:
        model = train_tiny(tmp_path / "student", 1, pairs, options={"teacher": server.model})
    assert len(server.seen) >= 20 and (model / "weights.safetensors").exists()
