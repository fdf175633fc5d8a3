"""Rotations and rounding that let a transformer multiply 8-bit integers.

A few channels of a transformer's activations are far larger than the rest, and one scale for a
token would round the rest to nothing. An orthogonal rotation spreads them over all channels, and
the same rotation of the weights leaves every product as it was (QuaRot, Ashkboos et al., 2024).
"""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

LARGEST = 127
BLOCK = 64


def rotated(rows: Floats) -> Floats:
    """Mix all channels of each row: fixed random signs, then a Hartley transform."""
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), rows.shape[-1])
    spectrum = np.fft.fft(rows * signs, norm="ortho")
    return np.asarray(spectrum.real - spectrum.imag, np.float32)


def hadamard(channels: int) -> Floats:
    """The matrix that mixes blocks of so many channels. It is cheap enough for run time."""
    indexes = np.arange(math.gcd(channels, BLOCK))
    signs = (-1.0) ** np.bitwise_count(indexes[:, None] & indexes)
    return np.asarray(signs / math.sqrt(len(indexes)), np.float32)


def rotated_in_blocks(rows: Floats, block: Floats) -> Floats:
    return (rows.reshape(-1, len(block)) @ block).reshape(rows.shape)


def quantized(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Return integers, and for each row the scale that turns them back.

    A processor without VNNI adds each two neighbouring products in 16 bits. So that this cannot
    overflow, the sum of two neighbours has the same limit as one weight. That costs half a bit,
    and one converted model gives the right result on every processor.
    """
    pairs = rows[:, :-1:2] + rows[:, 1::2]
    scales = np.maximum(np.abs(rows).max(axis=1), np.abs(pairs).max(axis=1)) / LARGEST
    return np.rint(rows / np.where(scales, scales, 1)[:, None]).astype(np.int8), scales


def quantized_in_blocks(rows: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """By row and block, as `MatMulNBits` takes them. The largest weight of a block is exact."""
    blocks = np.pad(rows, ((0, 0), (0, -rows.shape[1] % BLOCK))).reshape(len(rows), -1, BLOCK)
    scales = np.abs(blocks).max(axis=-1) / LARGEST
    integers = np.rint(blocks / np.where(scales, scales, 1)[..., None])
    return (integers + 128).astype(np.uint8), scales
