"""What a user might run on a table in place of `dgot`. Neither gets any labels."""

from itertools import combinations


def splink(path: str, on: str, out: str) -> None:
    """Jaro-Winkler levels with term frequencies for every column, and two rounds of EM."""
    import pandas
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on
    from splink.comparison_library import JaroWinklerAtThresholds

    table = pandas.read_csv(path, dtype=str)
    frame = table[on.split(",")].apply(lambda cells: cells.str.lower().str.strip())
    frame.columns = names = [f"c{number}" for number in range(frame.shape[1])]
    telling = sorted(names, key=lambda name: -frame[name].nunique())
    # Rules on two columns keep a long table quick, and rules on one keep the recall of a short one.
    rules = list(combinations(telling[:6], 2)) if len(names) > 4 else [(name,) for name in names]
    comparisons = [JaroWinklerAtThresholds(name, [0.95, 0.88, 0.7]) for name in names]
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=[each.configure(term_frequency_adjustments=True) for each in comparisons],
        blocking_rules_to_generate_predictions=[block_on(*rule) for rule in rules],
    )
    database = DuckDBAPI()
    linker = Linker(database.register(frame.assign(unique_id=table["id"])), settings)
    strict = [block_on(*rule) for rule in combinations(telling[:4], min(3, len(names) - 1))]
    linker.training.estimate_probability_two_random_records_match(strict, recall=0.7)
    linker.training.estimate_u_using_random_sampling(1e6, seed=0)
    for name in telling[:2]:
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(name))
    pairs = linker.inference.predict(threshold_match_probability=0.5)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.5)
    groups = clusters.as_pandas_dataframe().set_index("unique_id")["cluster_id"]
    table.assign(group=table["id"].map(groups)).to_csv(out, index=False)


def assigned_by_tf_idf(first: list[str], second: list[str]) -> list[tuple[int, int]]:
    """The cosine of character TF-IDF, and an assignment in which every row gets a partner."""
    from scipy.optimize import linear_sum_assignment
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    vectors = vectorizer.fit_transform(first + second)
    cosines = (vectors[: len(first)] @ vectors[len(first) :].T).toarray()
    return list(zip(*linear_sum_assignment(cosines, maximize=True), strict=True))
