"""Counts for Prometheus. Every label comes from a fixed set, and none from a request."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("dragoman_requests", "Requests answered.", ["route", "status"], registry=own)
        self.seconds = Histogram("dragoman_request_seconds", "Time to answer a request.", ["route"], registry=own)
        self.characters = Counter("dragoman_characters", "Characters translated.", ["source", "target"], registry=own)
        self.in_hand = Gauge("dragoman_requests_in_hand", "Requests waiting or being translated.", registry=own)
        self.batch_size = Histogram(
            "dragoman_batch_size", "Texts or sentences in a batch.", buckets=[1, 2, 4, 8, 16, 32, 64], registry=own
        )
