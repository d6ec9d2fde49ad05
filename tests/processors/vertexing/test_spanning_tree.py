import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree

from billfish_processors.vertexing.spanning_tree import strongest_tree
from billfish_processors.vertexing.vertex_function import VALUE


@pytest.mark.parametrize("density", [0.0, 0.1, 0.3, 1.0])
def test_the_forest_is_scipys_for_weights_of_one_over_v(density):
    random, size = np.random.default_rng(1), 15
    for _ in range(20):
        pairs = np.column_stack(np.nonzero(np.triu(random.random((size, size)) < density, 1)))
        probes = random.uniform(0.01, 5, (len(pairs), VALUE + 1))
        weights = np.zeros((size, size))
        weights[*pairs.T] = 1 / probes[:, VALUE]
        expected = np.transpose(minimum_spanning_tree(weights).nonzero())
        tree = pairs[strongest_tree(size, pairs, probes)]
        assert sorted(tree.tolist()) == sorted(expected.tolist())
