"""The service's requests and answers, with their limits. OpenAPI is made from these."""

from typing import Annotated, Any, Optional, Union

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator

from allennlp_dgot.inputs import MAX_TEXT_CHARACTERS

MAX_ITEMS = 1000
MAX_EXPLANATIONS = 100
MAX_MATCHES = 100

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
Id = Union[Annotated[str, Field(min_length=1, max_length=1000)], int]
Value = Union[Text, int, float, bool, None]
# An index of several columns takes each row as an object.
Item = Annotated[
    Union[Annotated[Text, Tag("text")], Annotated[dict[str, Value], Tag("row")]],
    Discriminator(lambda item: "row" if isinstance(item, dict) else "text"),
]
_SOME = Field(min_length=1, max_length=MAX_ITEMS)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class TextPair(Body):
    """A list of two texts is accepted too."""

    text1: Text
    text2: Text

    @model_validator(mode="before")
    @classmethod
    def _of_list(cls, given: Any) -> Any:
        is_list = isinstance(given, list) and len(given) == 2
        return {"text1": given[0], "text2": given[1]} if is_list else given


class ScoreRequest(Body):
    """One pair by itself is accepted too."""

    pairs: Annotated[list[TextPair], _SOME]

    @model_validator(mode="before")
    @classmethod
    def _of_one(cls, given: Any) -> Any:
        return {"pairs": [given]} if isinstance(given, dict) and "text1" in given else given


class ExplainRequest(ScoreRequest):
    pairs: list[TextPair] = Field(min_length=1, max_length=MAX_EXPLANATIONS)


class LookupRequest(Body):
    texts: Annotated[list[Item], _SOME]
    where: Optional[dict[str, Union[Value, list[Value]]]] = Field(
        None, description="Keeps the rows whose metadata has each value, or one of each list."
    )
    min_score: Optional[float] = Field(None, ge=0, le=1)


class SearchRequest(LookupRequest):
    k: int = Field(5, ge=1, le=MAX_MATCHES, description="The most matches for each text.")


class AddRequest(Body):
    texts: Annotated[list[Item], _SOME]
    ids: Optional[list[Id]] = Field(None, description="One for each text; else the index's own.")
    metadata: Optional[list[dict[str, Any]]] = Field(None, description="One object for each text.")
    replace: bool = Field(False, description="A text takes the place of another that has its id.")


class RemoveRequest(Body):
    ids: Annotated[list[Id], _SOME]


class Score(BaseModel):
    score: float
    paraphrase: bool


class Word(BaseModel):
    text: str
    weight: float
    unmatched: bool


class Link(BaseModel):
    index1: int
    index2: int
    mass: float
    cost: float


class Alignment(Score):
    words1: list[Word]
    words2: list[Word]
    links: list[Link]
    terms: dict[str, float]
    truncated: bool


class Entry(BaseModel):
    id: str
    group: int


class Match(Entry):
    text: str
    score: float
    metadata: dict[str, Any]


class Scores(BaseModel):
    results: list[Score]


class Alignments(BaseModel):
    results: list[Alignment]


class Matches(BaseModel):
    results: list[list[Match]]


class Hits(BaseModel):
    results: list[Optional[Match]]


class Entries(BaseModel):
    results: list[Entry]


class Removed(BaseModel):
    removed: int


class Health(BaseModel):
    status: str = "ok"
    version: str
    model: str
    threshold: float
    indexed: Optional[int] = Field(description="The number of texts in the index, if there is one.")


class Refusal(BaseModel):
    detail: str
