"""The review page's requests, without a browser."""

import csv
import io

import numpy as np
from fastapi.testclient import TestClient

from allennlp_dgot.web import Review, create_review_app, open_source


class Session:
    """Calls what the page calls."""

    def __init__(self, file, scorer, labels=None, **options):
        self.labels = labels or file.with_name("labels.csv")
        self.review = Review(open_source(file, **options), self.labels)
        app = create_review_app(self.review, scorer, file.name)
        self.client, self.number = TestClient(app, "http://localhost"), self.review.source.number

    def get(self, route, **query):
        return self.client.get(f"/review/{route}", params=query).raise_for_status().json()

    def post(self, route, label=None, **texts):
        body = {key: self.number(text) for key, text in texts.items()} | {"label": label}
        return self.client.post(f"/review/{route}", json=body).raise_for_status().json()

    def send(self, route, **body):
        return self.client.post(f"/review/{route}", json=body)

    def question(self):
        question = self.get("state")["question"]
        return question and [each["text"] for each in question["texts"]]

    def answer(self, label):
        one, other = self.question()
        return self.post("answer", label, one=one, other=other)

    def table(self, **query):
        response = self.client.get("/review/table", params=query).raise_for_status()
        return list(csv.DictReader(io.StringIO(response.text)))

    def group_of(self, text, **query):
        heads = self.review.heads(query.get("cut"))
        return {
            self.review.source.texts[n] for n in np.flatnonzero(heads == heads[self.number(text)])
        }
