import multiprocessing
import pickle
import threading

import numpy as np
import pytest

import demoshape

rng = np.random.default_rng(0)
STATES, ACTIONS, QUERIES = (
    rng.normal(size=(200, 3)),
    rng.integers(3, size=200),
    rng.normal(size=(600, 3)),
)
MATRIX = np.array([[2.0, 0.5, 0], [0.5, 1, 0.2], [0, 0.2, 0.5]])


def definition(matrix):
    offsets = QUERIES[:, None] - STATES
    each = np.exp(-0.5 * np.einsum("qsi,ij,qsj->qs", offsets, np.linalg.inv(matrix), offsets))
    return np.stack([each[:, action == ACTIONS].max(axis=1) for action in range(3)], axis=1)


@pytest.mark.parametrize(
    ("covariance", "matrix"),
    [(0.5, 0.5 * np.eye(3)), ([1, 2, 3], np.diag([1, 2, 3])), (MATRIX, MATRIX)],
)
def test_similarity_is_its_definition(covariance, matrix):
    phi = demoshape.Similarity(STATES, ACTIONS, covariance)
    np.testing.assert_allclose(phi(QUERIES), definition(matrix), atol=1e-6)
    np.testing.assert_allclose(phi(QUERIES[7]), definition(matrix)[7], atol=1e-6)
    assert phi(np.empty((0, 3))).shape == (0, 3)


def test_without_actions_it_is_a_state_potential():
    phi = demoshape.Similarity(STATES, None, MATRIX)
    np.testing.assert_allclose(phi(QUERIES), definition(MATRIX).max(axis=1), atol=1e-6)
    assert phi(STATES[0]) == 1.0
    assert phi.actions is None


def test_an_action_never_shown_has_no_potential():
    assert demoshape.Similarity([[0]], [1], 1, action_count=3)([0]).tolist() == [0, 1, 0]


def test_goal_distance_is_minus_the_distance():
    assert demoshape.GoalDistance(2)([0, 0, 3, 4]) == -7
    assert demoshape.GoalDistance(2, "euclidean")([[0, 0, 3, 4]]).tolist() == [-5]
    assert demoshape.GoalDistance(2, "mahalanobis", 4)([0, 0, 3, 4]) == -2.5


@pytest.mark.parametrize(
    "convert",
    [
        *(lambda a, to=to: a.astype(to) for to in ["f2", "f4", ">f8", "i1", "u8", "?", "O"]),
        np.asfortranarray,
        np.ndarray.tolist,
        lambda a: a.repeat(2, axis=1)[:, ::2],
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.frombuffer(b"x" + a.tobytes(), offset=1).reshape(a.shape),
    ],
)
def test_dtype_and_memory_order_change_nothing(convert):
    bits = (QUERIES > 0).astype(float)
    expected = demoshape.Similarity(bits[:5], ACTIONS[:5], MATRIX)(bits)
    phi = demoshape.Similarity(convert(bits[:5]), ACTIONS[:5].astype("f4")[:, None], MATRIX)
    np.testing.assert_array_equal(phi(convert(bits)), expected)
    np.testing.assert_array_equal(demoshape.flatten(convert(bits)), bits.ravel())


@pytest.mark.parametrize(
    ("states", "actions", "covariance", "cause"),
    [
        (np.empty((0, 2)), [], 1, "empty"),
        (np.empty((2, 0)), [0, 0], 1, "dimension"),
        (1.0, [0], 1, "shape"),
        ([[0, np.nan]], [0], 1, "finite"),
        ([[0, 1], [2]], [0, 0], 1, "inhomogeneous"),
        ([[0, 1]], [0, 1], 1, "1 states but 2 actions"),
        ([[0, 1]], [-1], 1, "count from 0"),
        ([[0, 1]], [0.5], 1, "whole"),
        ([[0, 1]], [np.nan], 1, "whole"),
        ([[0, 1]], [10**12], 1, "limit"),
        ([[0, 1]], [0], 0, "positive"),
        ([[0, 1]], [0], [1, 1, 1], "3 dimensions"),
        ([[0, 1]], [0], np.ones((2, 3)), r"\(2, 3\)"),
        ([[0, 1]], [0], np.ones((2, 2)), "positive definite"),
    ],
)
def test_bad_demonstrations_are_refused_with_the_cause(states, actions, covariance, cause):
    with pytest.raises(ValueError, match=cause):
        demoshape.Similarity(states, actions, covariance)


@pytest.mark.parametrize(
    ("query", "error", "cause"),
    [
        ([0] * 6, ValueError, r"\(3,\) or \(n, 3\), not \(6,\)"),
        (np.zeros((3, 2)), ValueError, "shape"),
        (np.zeros((1, 1, 3)), ValueError, "shape"),
        ([0, np.inf, 0], ValueError, "finite"),
        (["1", "2", "3"], TypeError, "real numbers"),
        ([1j, 0, 0], TypeError, "real numbers"),
        (None, TypeError, "real numbers"),
    ],
)
def test_bad_queries_are_refused_with_the_cause(query, error, cause):
    with pytest.raises(error, match=cause):
        demoshape.Similarity(STATES, ACTIONS, 1)(query)


def test_a_pickle_holds_what_the_arrays_held_when_it_was_made():
    states, matrix = STATES.copy(), MATRIX.copy()
    phi = demoshape.Similarity(states, ACTIONS, matrix, 4)
    states[:], matrix[:] = 0, 0
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(phi))(QUERIES), phi(QUERIES))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_worker_can_look_up_a_batch_after_its_parent_has():
    phi = demoshape.Similarity(STATES, ACTIONS, 1)
    expected = phi(QUERIES)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(phi, [QUERIES]).get(60), expected)


def test_other_threads_run_during_a_batch(never_switches):
    phi, queries, seen = demoshape.Similarity(STATES, ACTIONS, 1), QUERIES.repeat(500, 0), []
    worker = threading.Thread(target=lambda: seen.append(phi(queries)))
    worker.start()
    assert not seen
    worker.join()
    assert seen
