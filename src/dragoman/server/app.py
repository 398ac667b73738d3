"""The routes."""

from collections.abc import Sequence

from fastapi import FastAPI, HTTPException

from dragoman.api.loading import Translator


def build_app(translators: Sequence[Translator]) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None)
    by_pair = {(model.source_lang, model.target_lang): model for model in translators}

    @app.post("/translate")
    def translate(q: str, source: str, target: str) -> dict[str, str]:
        if (source, target) not in by_pair:
            raise HTTPException(400, "no model translates between these languages")
        return {"translatedText": by_pair[source, target].translate(q)}

    return app
