"""The message that asks a language model for a translation. The text itself comes last."""

from dragoman.backends.base import Request
from dragoman.content.serialiser import Labels
from dragoman.languages import LanguagePair, display_name


def prompt_for(request: Request, languages: LanguagePair) -> str:
    """The instruction, which is the same for every text and so can be cached, and then what concerns this one."""
    content = request.content
    source, target = (display_name(language.code) for language in languages)
    lines = [f"Translate from {source} into {target}. Reply with the translation alone."]
    if content.codes:
        lines.append("Keep tags, placeholders and addresses as they are, and put each tag where its words go.")
    if sum(code.spelling.startswith("%") for _, code in content.codes) > 1:
        lines.append("If placeholders such as %s change places, number them by the old order: %2$s, %1$s.")
    if content.terms:
        terms = dict.fromkeys(f"{content.text[term.start : term.end]} = {term.translation}" for term in content.terms)
        lines += ["Use these terms, inflected as the sentence needs:", *terms]
    if request.examples:
        lines += ["Earlier translations, whose wording you should follow:", *map(" = ".join, request.examples)]
    if request.rejected:
        faults = (issue.worded("page") for issue in request.rejected[-1].issues)
        lines.append(f"Take care, since in an earlier try {', and '.join(faults)}.")
    return "\n".join([*lines, "", "The text:", Labels(content).spell(content)])
