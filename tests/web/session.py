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
        return self.send(route, **body).raise_for_status().json()

    def send(self, route, **body):
        return self.client.post(f"/review/{route}", json=body)

    def item(self, text):
        """The first with this text."""
        return self.review.source.item_texts.tolist().index(self.number(text))

    def edit(self, action, text, into=None):
        items = {"item": self.item(text), "other": into and self.item(into)}
        return self.send("edit", action=action, **items).raise_for_status().json()

    def question(self):
        question = self.get("state")["question"]
        return question and [each["text"] for each in question["rows"]]

    def answer(self, label):
        """A pair whose answer is refused is skipped."""
        one, other = (row["number"] for row in self.get("state")["question"]["rows"])
        response = self.send("answer", one=one, other=other, label=label, take=True)
        if response.status_code == 422:
            response = self.send("answer", one=one, other=other)
        return response.raise_for_status().json()

    def download(self, output="table", **query):
        query["output"] = output
        return self.client.get("/review/download", params=query).raise_for_status()

    def table(self, output="table", **query):
        return list(csv.DictReader(io.StringIO(self.download(output, **query).text)))

    def group_of(self, text, cut=None):
        source, (heads, _) = self.review.source, self.review.groups(cut)
        items = np.flatnonzero(heads == heads[self.item(text)])
        return {source.texts[number] for number in source.item_texts[items]}
