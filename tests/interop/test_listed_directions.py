"""What the catalogue promises, against what each model offers once it is imported. Nothing is downloaded."""

from functools import cache

import pytest

from dragoman import DragomanError
from dragoman.api import catalogue
from dragoman.directions import Direction, DirectionSet, by_code, choose_direction
from dragoman.interop.families import marian
from dragoman.interop.firefox.reading import codes_for
from dragoman.languages import parse, script_of

M2M, NLLB, OPUS = "hf:facebook/m2m100_418M", "hf:facebook/nllb-200-distilled-600M", "hf:Helsinki-NLP/opus-mt-"

# The tags of the OPUS-MT models that write several languages. The others are known by their names.
OPUS_TAGS = {
    "en-ar": "acm afb apc apc_Latn ara ara_Latn arq arq_Latn ary arz",
    "en-gmq": "dan fao isl nno nob nob_Hebr non_Latn swe",
    "en-zh": "cjy_Hans cjy_Hant cmn cmn_Hans cmn_Hant gan lzh lzh_Hans nan wuu yue yue_Hans yue_Hant",
    "en-zlw": "ces csb_Latn dsb hsb pol",
    "tc-base-en-sh": "bos_Cyrl bos_Latn cnr cnr_Latn hbs hbs_Cyrl hrv srp_Cyrl srp_Latn",
    "tc-big-en-ces_slk": "ces slk",
    "tc-big-de-zle": "bel rus ukr",
    "tc-big-en-ar": "afb ara",
    "tc-big-en-zle": "bel rus ukr",
    "tc-big-en-lv": "lav ltg",
    "tc-big-en-pt": "pob por",
}


@cache
def imported(name):
    from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES as M2M_TAGS
    from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES as NLLB_TAGS

    if name.startswith(OPUS):
        tags = OPUS_TAGS.get(name.removeprefix(OPUS), "").split()
        return [marian.read_directions(name, {}, [f">>{tag}<<" for tag in tags])]
    if name in (M2M, NLLB):
        codes = by_code(M2M_TAGS["m2m100"] if name == M2M else NLLB_TAGS)
        return [DirectionSet(sources=codes, targets=codes, source_prefix="{source}", target_tag="{target}")]
    if name.startswith(("firefox:", "hf:quickmt/")) or name in catalogue.STARTERS:
        source, target = map(codes_for, name.removeprefix("firefox:").split("-")[-2:])
        return [DirectionSet(sources=source, targets=target)]
    assert "t5" in name
    return [DirectionSet.of(Direction("en", target)) for target in ("de", "fr", "ro")]


@cache
def resolved(name, source, target):
    return choose_direction(imported(name), source, target, name)


def test_every_listed_direction_has_a_prompt_of_its_own():
    prompts = {}
    for offer in catalogue.offers():
        # A source and a target are matched apart, so one partner for each shows as much as all 40,000 pairs.
        pairs = {(source, "en" if offer.is_multilingual else offer.targets[0]) for source in offer.sources}
        pairs |= {("en" if offer.is_multilingual else offer.sources[0], target) for target in offer.targets}
        for source, target in pairs - {("en", "en")}:
            assert offer.fits(source, target)
            catalogue.require_direction(offer.name, source, target)
            direction = resolved(offer.name, source, target)
            assert prompts.setdefault((offer.name, direction), (source, target)) == (source, target)


def test_every_route_can_be_taken_and_ends_in_the_script_that_was_asked_for():
    listed = {code for offer in catalogue.offers() if not offer.is_non_commercial for code in offer.targets}
    codes = listed | {parse(code).language for code in listed} | {"zh-TW", "sr-ME", "pt-PT", "en-GB"}
    for source, target in (pair for code in sorted(codes - {"de"}) for pair in (("de", code), (code, "de-CH"))):
        routes = catalogue.routes(source, target)
        assert routes, (source, target)
        for route in routes:
            *_, last = (resolved(leg.offer.name, leg.source, leg.target) for leg in route)
            assert script_of(last.target) == script_of(target)


@pytest.mark.parametrize(
    ("target", "tag"),
    [("bs", "bos_Latn"), ("sr", "srp_Cyrl"), ("sr-Latn", "srp_Latn"), ("zh", "cmn_Hans"), ("zh-TW", "cmn_Hant")],
)
def test_a_route_settles_the_script_before_the_download(target, tag):
    offer, source, listed = next(leg for (leg,) in catalogue.routes("en", target) if leg.offer.name.startswith(OPUS))
    assert resolved(offer.name, source, listed).source_prefix == f">>{tag}<<"
    assert listed in offer.targets


@pytest.mark.parametrize(
    ("codes", "tag"),
    [
        ("fuv ff fuv_Latn", "fuv_Latn"),
        ("pbt ps", "pbt_Arab"),
        ("quy qu", "quy_Latn"),
        ("prs prs_Arab", "prs_Arab"),
        ("fa fa-IR pes_Arab", "pes_Arab"),
        ("tw twi", "twi_Latn"),
        ("ak", "aka_Latn"),
        ("ajp", "ajp_Arab"),
        ("crh crh-Latn", "crh_Latn"),
    ],
)
def test_nllb_takes_a_language_by_its_code_or_by_its_tag(codes, tag):
    for code in codes.split():
        catalogue.require_direction(NLLB, code, "en")
        catalogue.require_direction(NLLB, "en", code)
        assert resolved(NLLB, "en", code).target_tag == resolved(NLLB, code, "en").source_prefix == tag


@pytest.mark.parametrize(
    ("name", "source", "target", "cause"),
    [
        (M2M, "hi", "zh-Hant", r"does not write Chinese \(Traditional\)"),
        (M2M, "ko", "sr-Latn", r"does not write Serbian \(Latin\)"),
        (M2M, "en-US", "en-GB", "does not translate"),
        (M2M, "en", "fuv", "does not translate"),
        (NLLB, "en", "crh-Cyrl", "does not write"),
        (NLLB, "zh", "en", "--from one of zh-Hans zh-Hant"),
        (f"{OPUS}en-ru", None, "ru-Latn", "does not write"),
    ],
)
def test_the_catalogue_foresees_what_a_named_model_would_refuse(name, source, target, cause):
    for ask in catalogue.require_direction, resolved:
        with pytest.raises(DragomanError, match=cause):
            ask(name, source, target)


def test_a_model_of_one_pair_keeps_an_unusual_script():
    described = {"source_lang": "eng", "target_lang": "cmn_Hant"}
    assert choose_direction([marian.read_directions("m", described, [])], "en", "zh-TW", "m").target == "zh-Hant"


def test_a_named_model_may_have_languages_that_the_catalogue_does_not_list():
    catalogue.require_direction(f"{OPUS}en-zlw", "en", "cs")
    catalogue.require_direction(f"{OPUS}roa-en", "it", "en")
    catalogue.require_direction("hf:Owner/model", "en", "zh-Hant")
