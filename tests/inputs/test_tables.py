"""Tables from hand-written files, spreadsheets and other libraries."""

import io
from datetime import datetime

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from scipy import sparse
from scipy.spatial.distance import cdist

import nx_embed as ne
from nx_embed.inputs.distances import read_complete_distances, read_distances, read_new_distances
from nx_embed.inputs.graph import read_lengths, read_pattern, read_weights, read_weights_or_lengths
from nx_embed.inputs.tables import to_labels
from nx_embed.inputs.vectors import read_vectors


def parse_csv(text, **options):
    return pd.read_csv(io.StringIO(text.replace("/", "\n")), **options)


def to_edge_dict(graph):
    edge_triples = zip(graph.edges.u, graph.edges.v, graph.edges.values, strict=True)
    return {frozenset((graph.nodes[u], graph.nodes[v])): w for u, v, w in edge_triples}


def get_networkx_weights(G):
    return {frozenset((u, v)): w for u, v, w in G.edges(data="weight", default=1)}


TRIANGLE = np.array([[0, 3, 4], [3, 0, 5], [4, 5, 0]])
CSV_VARIANTS = {
    "clean": ",a,b,c/a,0,3,4/b,3,0,5/c,4,5,0",
    "a heading in the corner": "name,a,b,c/a,0,3,4/b,3,0,5/c,4,5,0",
    "blank diagonal": ",a,b,c/a,,3,4/b,3,,5/c,4,5,",
    "dashes and crosses": ",a,b,c/a,-,3,4/b,3,X,5/c,4,5, ",
    "lower triangle": ",a,b,c/a,,,/b,3,,/c,4,5,",
    "upper triangle": ",a,b,c/a,0,3,4/b,,0,5/c,,,0",
    "empty last rows": ",a,b,c/a,0,3,4/b,3,0,5/c,4,5,0/,,,/,,,",
    "an empty row between": ",a,b,c/a,0,3,4/,,,/b,3,0,5/c,4,5,0",
    "an empty last column": ",a,b,c,/a,0,3,4,/b,3,0,5,/c,4,5,0,",
    "an empty first column": ",,a,b,c/,a,0,3,4/,b,3,0,5/,c,4,5,0",
    "spaces and capitals": "name, A, B, C/a, 0, 3, 4/b, 3, 0, 5/c, 4, 5, 0",
    "columns in another order": ",c,a,b/a,4,0,3/b,5,3,0/c,0,4,5",
}


@pytest.mark.parametrize("text", CSV_VARIANTS.values(), ids=CSV_VARIANTS)
@pytest.mark.parametrize("names", ["abc", (7, 20, 3)])
@pytest.mark.parametrize("index_col", [0, None])
@pytest.mark.parametrize("nullable", [False, True])
def test_a_spreadsheet_gives_the_clean_table(text, names, index_col, nullable):
    if names != "abc":
        text = text.replace("name", "id").translate(str.maketrans("ABC", "abc"))
        text = text.translate({ord(old): str(new) for old, new in zip("abc", names, strict=True)})
    options = {"dtype_backend": "numpy_nullable"} if nullable else {}
    frame = parse_csv(text, index_col=index_col, **options)
    before = frame.copy()
    expected = get_networkx_weights(nx.from_numpy_array(TRIANGLE, nodelist=list(names)))
    assert (
        to_edge_dict(read_weights(frame, "weight"))
        == to_edge_dict(read_lengths(frame, "length"))
        == expected
    )
    assert np.array_equal(read_complete_distances(frame, "length")[1], TRIANGLE)
    matrix, labels, _ = read_distances(frame)
    assert np.array_equal(matrix, TRIANGLE)
    assert list(map(repr, labels)) == list(map(repr, names))
    assert frame.equals(before)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b,c/0,3,4/3,0,5/4,5,0", {}),
        ("a,b,c/,3,4/,,5/,,/,,", {}),
        ("a,b,c,name/0,3,4,a/3,0,5,b/4,5,0,c", {}),
        ("a,0,3,4/b,3,0,5/c,4,5,0", {"header": None, "index_col": 0}),
        ("a,0,3,4/b,3,0,5/c,4,5,0", {"header": None}),
    ],
)
def test_labels_on_one_axis_or_in_the_last_column(text, options):
    expected = get_networkx_weights(nx.from_numpy_array(TRIANGLE, nodelist=list("abc")))
    assert to_edge_dict(read_weights(parse_csv(text, **options), "weight")) == expected


def test_a_blank_cell_is_no_edge_and_a_blank_row_an_isolated_node():
    graph = read_weights(parse_csv(",a,NA,c/a,,2,/NA,2,,/c,,,", index_col=0), "weight")
    assert (graph.nodes, to_edge_dict(graph)) == (["a", "NA", "c"], {frozenset(("a", "NA")): 2})


@pytest.mark.parametrize("directed", [False, True])
def test_a_default_index_is_not_taken_for_labels(directed):
    G = (nx.DiGraph if directed else nx.Graph)(list(nx.karate_club_graph().edges))
    frame = nx.to_pandas_adjacency(G)
    for table in parse_csv(frame.to_csv(index=False)), frame.reset_index(drop=True):
        assert to_edge_dict(read_pattern(table)) == get_networkx_weights(G)
    assert to_edge_dict(
        read_pattern(frame.sort_index().reset_index(drop=True))
    ) == get_networkx_weights(G)


def test_numbers_that_may_or_may_not_be_labels_are_ambiguous():
    frame = parse_csv("1,0,2,3/0,0,1,0/0,0,0,2/0,0,0,0/3,0,4,0")
    with pytest.raises(ValueError, match=r"ambiguous.*set_axis"):
        read_pattern(frame)
    assert to_edge_dict(read_weights(frame.set_axis(frame.columns), "weight"))[frozenset("12")] == 1
    labeled = frame.rename_axis(index="node", columns="node")
    assert to_edge_dict(read_weights(labeled, "weight"))[frozenset((0, 2))] == 1


X = np.random.default_rng(0).normal(size=(12, 2))
D = cdist(X, X)


@pytest.mark.parametrize("f", [ne.mds_layout, ne.stress_layout, ne.spectral_layout])
@pytest.mark.parametrize("labels", [range(12), range(100, 220, 10), list("abcdefghijkl")])
def test_a_row_of_labels_is_not_a_node(f, labels):
    text = pd.DataFrame(D, labels, labels).to_csv()
    for table in np.genfromtxt(io.StringIO(text), delimiter=","), parse_csv(text, header=None):
        with pytest.raises(ValueError, match="first row and column hold labels"):
            f(table)


def test_a_blank_diagonal_is_not_a_row_of_labels():
    assert len(ne.mds_layout(D + np.diag(np.full(12, np.nan)))) == 12


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (parse_csv(";a;b/a;0;1/b;1;0"), "sep="),
        (parse_csv("Roads,,,/,a,b,c/a,0,3,4/b,3,0,5/c,4,5,0"), "skiprows="),
        (parse_csv("0,3,4/3,0,5/4,5,0"), "header=None"),
        (parse_csv("0,3,4/3,0,5/4,5,0", index_col=0), "header=None"),
        (parse_csv("a,b,c/0,3,4/3,0,5/4,5,0", index_col=0), "index_col"),
        (parse_csv(',a,b/a,0,"1,5"/b,"1,5",0'), "'1,5'.*decimal=','"),
        (parse_csv(",a,b,c,Summe/a,0,3,4,7/b,3,0,5,8/c,4,5,0,9/Summe,7,8,9,24"), "totals"),
        (parse_csv(",a,b,c,Total/a,0,3,4,7/b,3,0,5,8/c,4,5,0,9/Total,7,8,9,"), "totals"),
        (parse_csv("source,target,weight/1,2,5/2,3,1/1,3,2"), "from_pandas_edgelist"),
        (parse_csv(",gala,fair/Ann,1,0/Bob,1,1/Cy,0,1", index_col=0), "from_biadjacency_matrix"),
        (parse_csv(",gala,fair/Ann,1,0/Bob,1,1", index_col=0), "from_biadjacency_matrix"),
        (np.ones((5, 3)), "from_biadjacency_matrix"),
        (nx.from_pandas_edgelist(parse_csv("source,target/a,b/c,/d,")), "blank cell"),
    ],
)
def test_the_error_message_names_the_cause(table, cause):
    with pytest.raises(ValueError, match=cause):
        read_weights(table, "weight")


@pytest.mark.parametrize("f", ["isomap", "stress", "eigenmap", "mvu", "mds"])
def test_similarities_are_not_distances(f):
    S = np.exp(-D)
    S[3] = S[:, 3] = 0
    for table in S, sparse.csr_array(S), pd.DataFrame(S):
        with pytest.raises(ValueError, match="similarities"):
            getattr(ne, f"{f}_layout")(table)


def test_loops_are_not_similarities():
    A = nx.to_numpy_array(nx.path_graph(5)) + np.eye(5)
    assert to_edge_dict(read_lengths(A, "length")) == get_networkx_weights(nx.path_graph(5))
    assert len(read_lengths(np.exp(-D), None).edges) == 66


@pytest.mark.parametrize("heading", ["Weight", "WEIGHT", " weight"])
def test_the_weight_attribute_is_case_insensitive(heading):
    G = nx.from_pandas_edgelist(parse_csv(f"source,target,{heading}/a,b,2/b,c,5"), edge_attr=True)
    assert list(read_weights_or_lengths(G, "weight", "length")[0].edges.values) == [2, 5]
    assert ne.spectral_layout(G).report.attribute == heading
    with pytest.raises(ValueError, match='length="weight"'):
        ne.isomap_layout(G)
    assert list(read_lengths(G, "weight").edges.values) == [2, 5]
    G.add_edge("c", "d", weight=1)
    with pytest.raises(ValueError, match="both"):
        ne.spectral_layout(G)


def test_an_exact_attribute_name_overrides_a_capitalized_one():
    G = nx.Graph([(0, 1, {"Length": 3})])
    assert ne.isomap_layout(G).report.attribute == "Length"
    G[0][1]["length"] = 2
    assert list(read_lengths(G, "length").edges.values) == [2]


def test_negative_entries_have_a_pattern():
    G = nx.petersen_graph()
    for L in nx.laplacian_matrix(G), nx.laplacian_matrix(G).toarray():
        assert (
            to_edge_dict(read_weights(L, None))
            == to_edge_dict(read_lengths(L, None))
            == get_networkx_weights(G)
        )


def test_negative_rounding_error_is_clipped_to_zero():
    table = np.float32(D / 10)
    table[0, 0] = table[1, 2] = table[2, 1] = -1e-7
    clean = table.clip(min=0)
    assert np.array_equal(read_distances(table)[0], clean)
    assert np.array_equal(read_complete_distances(table, "length")[1], clean)
    assert to_edge_dict(read_lengths(table, "length")) == to_edge_dict(
        read_lengths(clean, "length")
    )
    G = nx.from_numpy_array(table, edge_attr="length")
    assert to_edge_dict(read_lengths(G, "length"))[frozenset((1, 2))] == 0
    with pytest.raises(ValueError, match="is -1"):
        read_lengths(np.where(table < 0, -1, table * 1e9), "length")


def test_polars_and_xarray_are_read_as_matrices():
    names = list("abc")
    expected = get_networkx_weights(nx.from_numpy_array(TRIANGLE, nodelist=names))
    for table in (
        pl.DataFrame(TRIANGLE, schema=names),
        pl.read_csv(io.StringIO(CSV_VARIANTS["lower triangle"].replace("/", "\n"))),
        xr.DataArray(TRIANGLE, {"from": names, "to": names}).isel(to=[2, 0, 1]),
    ):
        assert to_edge_dict(read_weights(table, "weight")) == expected
        assert np.array_equal(read_distances(table)[0], TRIANGLE)
    for table in pl.DataFrame(TRIANGLE), xr.DataArray(TRIANGLE), sparse.dok_array(TRIANGLE):
        assert to_edge_dict(read_lengths(table, "length")) == get_networkx_weights(
            nx.from_numpy_array(TRIANGLE)
        )


def test_other_table_types_are_read_as_vectors():
    names = list("abcdefghijkl")
    for table in pl.DataFrame(X), xr.DataArray(X), sparse.dok_array(X), sparse.dok_matrix(X):
        rows, labels = read_vectors(table)
        assert np.array_equal(sparse.csr_array(rows).toarray(), X)
        assert labels is None
    frame = pd.DataFrame(X, names, ["x", "y"])
    for table in (
        xr.DataArray(frame),
        pl.DataFrame({"name": names, "x": X[:, 0], "y": X[:, 1]}),
        parse_csv(frame.to_csv() + ",,/,,"),
        {name: row.iloc[:: -1 if name > "c" else 1] for name, row in frame.iterrows()},
    ):
        rows, labels = read_vectors(table)
        assert np.allclose(rows, X)
        assert labels == names


def test_a_saved_index_is_not_a_feature():
    rows, labels = read_vectors(parse_csv(pd.DataFrame(X, range(5, 17)).to_csv()))
    assert np.allclose(rows, X)
    assert labels == list(range(5, 17))


def test_rows_with_different_labels_are_rejected():
    with pytest.raises(ValueError, match=r"rows 0 and 1.*'y'"):
        read_vectors([pd.Series({"x": 1, "y": 2}), pd.Series({"x": 1, "z": 2})])


def test_dates_stay_dates():
    days = np.array(["2020-01-01", "2020-01-02"], "M8[ns]")
    assert to_labels(days) == [datetime(2020, 1, 1), datetime(2020, 1, 2)]
    assert to_labels(days + np.timedelta64(1, "ns")) == list(days + np.timedelta64(1, "ns"))


def test_distances_to_new_points_are_matched_by_label():
    names = list("abcdefghijkl")
    frame = pd.DataFrame(D, names, names).iloc[9:].sample(frac=1, axis=1, random_state=0)
    entries, labels = read_new_distances(frame, names[:9])
    assert np.array_equal(entries, D[9:])
    assert labels == names[9:]
    with pytest.raises(ValueError, match="one column labeled 'c'"):
        read_new_distances(frame.rename(columns={"c": "see"}), names[:9])
