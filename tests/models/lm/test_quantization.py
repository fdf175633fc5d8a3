"""What the converted model's arithmetic rests on."""

import numpy as np
import pytest

from wellform.models.lm.quantization import hadamard, quantized, rotated, rotated_in_blocks

WIDTHS = [64, 96, 100, 960]


def rows(width, seed=0):
    return np.random.default_rng(seed).standard_normal((40, width)).astype(np.float32)


@pytest.mark.parametrize("width", WIDTHS)
def test_rotating_both_sides_leaves_a_product_alone(width):
    inputs, weights = rows(width, 1), rows(width, 2)
    for turn in (rotated, lambda each: rotated_in_blocks(each, hadamard(width))):
        assert np.allclose(turn(inputs) @ turn(weights).T, inputs @ weights.T, atol=1e-3)


@pytest.mark.parametrize("width", WIDTHS)
def test_rotation_spreads_an_outlier_over_all_channels(width):
    turned = rotated(np.eye(width, dtype=np.float32))
    assert np.abs(turned).max() < 1.5 / np.sqrt(width)


@pytest.mark.parametrize("width", [*WIDTHS, 33])
def test_no_pair_of_products_overflows_16_bits(width):
    weights = np.vstack([rows(width), np.ones((1, width), "f4"), np.zeros((1, width), "f4")])
    integers, scales = quantized(weights)
    assert np.all(np.abs(integers * scales[:, None] - weights) <= 0.51 * scales[:, None])
    pairs = np.pad(integers.astype(int), ((0, 0), (0, width % 2))).reshape(len(weights), -1, 2)
    for activations in ([255, 255], [255, 0], [0, 255]):
        assert np.abs(pairs @ activations).max() < 2**15
