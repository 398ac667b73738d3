"""Batching, fairness, a full queue and stopping. The engine is held up, so nothing here depends on speed."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from server.harness import PATIENCE, refusal, serving, until

from dragoman.server import limits
from dragoman.server.batching import BATCH_WEIGHT, Batcher

LONG = "The cat sees the dog. " * 600


@pytest.fixture
def pool():
    with ThreadPoolExecutor(32) as threads:
        yield threads


def waiting(api):
    return len(api.service.scheduler._batcher._jobs)


def occupy(api, pool, q="The bird."):
    """Gives the server's one worker something to be held up by."""
    first = pool.submit(api.translate, q)
    until(lambda: api.engine.batches)
    return first


def test_concurrent_requests_share_a_batch_and_each_gets_its_own_answer(api, pool):
    with api.engine.held():
        occupy(api, pool)
        asked = [pool.submit(api.translate, f"The cat sees {n}.", glossary={"cat": f"chat{n}"}) for n in range(20)]
        until(lambda: waiting(api) == 20)
    assert [a.result().json()["translatedText"] for a in asked] == [f"Le chat{n} voit {n}." for n in range(20)]
    first, *later = map(len, api.engine.batches)
    # A term takes further searches, some with several tries for each request, and they share those too.
    assert (first, later[0], {size % 20 for size in later}) == (1, 20, {0})


def test_one_requests_failure_spares_the_rest_of_its_batch(api, pool):
    with api.engine.held():
        occupy(api, pool)
        asked = [pool.submit(api.translate, q) for q in ("The cat.", "The crash.", "The dog.")]
        until(lambda: waiting(api) == 3)
    assert [answer.result().status_code for answer in asked] == [200, 500, 200]


@pytest.mark.parametrize("kind", ["text", "file"])
def test_a_short_request_overtakes_a_long_one(api, pool, kind):
    with api.engine.held() as permits:
        long = pool.submit(api.translate, LONG) if kind == "text" else pool.submit(api.upload, "a.txt", LONG)
        until(lambda: api.engine.batches)
        short = pool.submit(api.translate, "The bird.")
        until(lambda: waiting(api) == 2)
        permits.release(3)  # the batch in hand, the long one's next turn, and the short one's
        assert short.result().json() == {"translatedText": "Le oiseau."}
        assert not long.done()
    done = long.result().json()["translatedText"] if kind == "text" else api.fetch(long.result()).text
    assert done == "Le chat voit le chien. " * 600


def test_a_long_request_is_dropped_when_its_client_leaves(api):
    body = json.dumps({"q": LONG, "source": "en", "target": "fr"})
    head = (
        f"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    )
    with api.engine.held():
        with socket.create_connection(("127.0.0.1", int(api.url.rpartition(":")[2]))) as connection:
            connection.sendall(f"{head}\r\n\r\n{body}".encode())
            until(lambda: api.engine.batches)
        until(lambda: not api.service.scheduler.requests.active)
    assert api.translate().ok
    assert len(api.engine.batches) == 2


@pytest.mark.parametrize(("limit", "q"), [("REQUESTS_IN_HAND", "The cat."), ("LONG_REQUESTS_IN_HAND", LONG)], ids=len)
def test_a_full_queue_says_when_to_come_back(french, pool, monkeypatch, limit, q):
    monkeypatch.setattr(limits, limit, 1)
    with serving(french) as api:
        with api.engine.held():
            first = occupy(api, pool, q)
            refused = api.translate(q)
            assert refusal(refused)[0] == 429
            assert int(refused.headers["retry-after"]) > 0
            assert api.get("/health").ok
        assert first.result().ok
        assert api.translate(q).ok


def test_a_stopping_server_finishes_a_document_and_waits_for_it_to_be_fetched(french, pool):
    with serving(french) as api:
        with api.engine.held():
            uploaded = pool.submit(api.upload, "a.txt", "The cat.")
            until(lambda: api.engine.batches)
            api.server.should_exit = True
            until(lambda: api.get("/health").status_code == 503)
            assert refusal(api.translate())[0] == 503
        assert api.fetch(uploaded.result()).text == "Le chat."
        until(lambda: not api.thread.is_alive())


@pytest.mark.parametrize("q", ["The cat.", LONG], ids=len)
def test_a_server_that_is_forced_to_stop_says_so(french, pool, q):
    with serving(french) as api, api.engine.held():
        dropped = occupy(api, pool, q)
        api.server.should_exit = api.server.force_exit = True
        assert refusal(dropped.result()) == (503, "The server is shutting down")


@given(st.lists(st.tuples(st.lists(st.integers(1, 2 * BATCH_WEIGHT), max_size=20), st.integers(1, 3)), max_size=12))
def test_the_batcher_gives_what_separate_calls_would(jobs):
    batches = []

    def scale(items, factor):
        batches.append(items)
        return [item * factor for item in items]

    with closing(Batcher(3, observe=lambda _: None)) as batcher:
        promises = [batcher.submit(scale, items, items, factor) for items, factor in jobs]
        results = [promise.result(PATIENCE) for promise in promises]
    assert results == [[item * factor for item in items] for items, factor in jobs]
    assert all(sum(batch[:-1]) < BATCH_WEIGHT for batch in batches)
