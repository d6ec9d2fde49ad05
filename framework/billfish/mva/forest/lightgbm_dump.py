"""Trees from a LightGBM booster in memory."""

from collections.abc import Mapping
from typing import Any

from billfish.mva.forest.arrays import NodeList, TreeArrays


def dumped_trees(dump: Mapping[str, Any]) -> TreeArrays:
    """From what `dump_model` gives for a model without categorical inputs."""
    nodes, outputs = NodeList(), dump["num_tree_per_iteration"]
    for tree, info in enumerate(dump["tree_info"]):
        pending: list[tuple[Any, Any]] = [(info["tree_structure"], None)]
        for node, parent in pending:
            if "leaf_value" in node:
                nodes.leaf(parent, node["leaf_value"], tree % outputs)
                continue
            limit = node["threshold"]
            # Where training saw no missing value, LightGBM takes one as 0.
            missing_left = node["default_left"] if node["missing_type"] == "NaN" else limit >= 0
            split = nodes.split(parent, node["split_feature"], limit, not missing_left)
            pending += [(node["left_child"], (split, False)), (node["right_child"], (split, True))]
    return nodes.arrays()
