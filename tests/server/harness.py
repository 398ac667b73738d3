"""Real servers on loopback, whose models are word lists that a test can hold up."""

import re
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace

import requests

from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.directions import Direction
from dragoman.engines.base import Hypothesis
from dragoman.memory import Memory
from dragoman.server import running
from dragoman.server.access import Access
from dragoman.server.corrections import Corrections
from dragoman.server.installing import Installer
from dragoman.server.service import Service
from dragoman.text.glossary import Glossary
from dragoman.translator import Pipeline

PATIENCE = 60  # seconds before a test that hangs is failed

FRENCH = {"the": "le", "cat": "chat", "dog": "chien", "sees": "voit", "bird": "oiseau"}
GERMAN = {"the": "der", "cat": "kater", "dog": "hund", "sees": "sieht", "bird": "vogel"}
ENGLISH = {french: english for english, french in FRENCH.items()}


class WordList:
    """An engine that translates word for word. Its other hypotheses have a word more."""

    def __init__(self, tokenizer, words):
        self.tokenizer, self.words = tokenizer, words
        self.batches = []
        self.permits = None  # While it is a semaphore, each batch needs a permit.

    def search(self, sources, limits, beam, prefixes=()):
        texts = [self.tokenizer.decode(source) for source in sources]
        self.batches.append(texts)
        if self.permits:
            assert self.permits.acquire(timeout=PATIENCE)
        if crash := [text for text in texts if "crash" in text]:
            raise RuntimeError(crash[0])
        found = [[Hypothesis(tokens, -at) for at, tokens in enumerate(self._versions(source))] for source in sources]
        return [
            [one for one in some if one.tokens[: len(prefix)] == list(prefix)][:beam]
            for some, prefix in zip(found, prefixes or [()] * len(sources), strict=True)
        ]

    def prompted(self, prompt):
        return self

    def score(self, sources, targets):
        """Each word that its best hypothesis lacks makes all of a target less likely."""
        scores = []
        for source, target in zip(sources, targets, strict=True):
            texts = map(self.tokenizer.decode, (self._versions(source)[0], target))
            best, given = (set(re.findall(r"\w+", text)) for text in texts)
            scores.append([-1.0 * len(given - best)] * (len(target) + 1))
        return scores

    def attend(self, sources, targets):
        return [None] * len(sources)

    @contextmanager
    def held(self):
        self.batches.clear()
        permits = self.permits = threading.Semaphore(0)
        try:
            yield permits
        finally:
            self.permits = None
            permits.release(100)

    def _versions(self, source):
        best = re.sub(r"\w+", self._look_up, self.tokenizer.decode(source))
        return self.tokenizer.encode([best, f"Oui, {best}", f"Bon, {best}"])

    def _look_up(self, word):
        found = self.words.get(word[0].lower(), word[0])
        return found.capitalize() if word[0].istitle() else found


def stand_in(bundle, source, target, words, glossary=(), name=None, **options):
    manifest = bundle.manifest.model_copy(update={"length_ratio": 0.5})
    bundle = replace(bundle, manifest=manifest, name=name or bundle.name).only(Direction(source, target))
    return Pipeline(Seq2SeqBackend([bundle], WordList(bundle.vocabulary.source, words)), Glossary(glossary), **options)


class Client:
    def __init__(self, url):
        self.url, self.port = url, int(url.rpartition(":")[2])

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False  # No proxy comes between a test and its server.
            return session.request(method, self.url + path, timeout=PATIENCE, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def translate(self, q="The cat sees the dog.", headers=None, **more):
        return self.post("/translate", json={"q": q, "source": "en", "target": "fr"} | more, headers=headers)

    def upload(self, name, content, headers=None, **more):
        fields = {"source": "en", "target": "fr"} | more
        return self.post("/translate_file", files={"file": (name, content)}, data=fields, headers=headers)

    def fetch(self, uploaded):
        return self.get(uploaded.json()["translatedFileUrl"].removeprefix(self.url))


@contextmanager
def serving(*models, key=None, loopback=True, port=0, corrections=None, load=None):
    with running.listen("127.0.0.1", port) as listener, closing(Service(models, 1, corrections)) as service:
        server = running.Server(service, Access(key, loopback), load and Installer(service, load))
        client = Client(running.address_of(listener))
        client.server, client.service = server, service
        if isinstance(models[0].backend, Seq2SeqBackend):
            client.engine = models[0].backend.search.engine
        client.thread = threading.Thread(target=server.run, args=[[listener]])
        client.thread.start()
        try:
            yield client
        finally:
            server.should_exit = server.force_exit = True
            client.thread.join()


def remembering(bundle, store, **options):
    """The directions of the `api` fixture, with a memory to write to."""
    words = {("en", "fr"): FRENCH, ("fr", "en"): ENGLISH, ("en", "de"): GERMAN}
    corrections = Corrections(store, list(words))
    models = [stand_in(bundle, *pair, words[pair], memory=Memory.read([store], pair)) for pair in words]
    return serving(*models, corrections=corrections, **options)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def refusal(response):
    assert response.headers["content-type"] == "application/json"
    return response.status_code, response.json()["error"]
