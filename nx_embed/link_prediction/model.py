"""The model of a pair's log odds: a fixed formula, plus a small network fitted to hidden edges."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.link_prediction.features import Pairs
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress

_HIDDEN_UNIT_COUNT = 31  # with the linear unit, a multiple of the SIMD width
_POSITIVES_PER_STEP = 3
_STEP_COUNT_RANGE = 200, 1500
_BATCH_SIZE = 512
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 1.0  # divided by the number of positive examples
_MOMENTUM_DECAY = 0.9
_VARIANCE_DECAY = 0.99
_ROWS_PER_POSITIVE = 12
_MAX_ROW_COUNT = 100_000
_TILE_SIZE = 128


class Examples(NamedTuple):
    """Labeled pairs. A weight is the inverse of the probability that the source was sampled."""

    pairs: Pairs
    labels: Bools
    weights: Floats


@dataclass(frozen=True)
class Network:
    """One layer of rectified units, and a last, linear unit, on unstandardized features."""

    score_scales: Floats
    weights: Floats  # a row for each pair feature, then each source feature, then the bias
    output_weights: Floats


def compute_logits(pairs: Pairs, network: Network) -> Floats:
    """Return the log odds that each pair is a missing edge."""
    logits = pairs.prior_logits.copy()
    features = _transform_features(pairs, network.score_scales)
    _add_network_output(pairs.rows, *features, network.weights, network.output_weights, logits)
    return logits


def fit_network(examples: Examples, hidden_ratio: float, rng: np.random.Generator) -> Network:
    """Fit by maximum likelihood. `hidden_ratio` is the number of hidden edges per missing edge.

    The negative examples include the edges that the graph really lacks. So if a pair is a missing
    edge with probability p, the odds that an example with its features is positive are
    ``hidden_ratio * p``.
    """
    pairs = examples.pairs
    rows, weights, sampling_rates = _subsample_negatives(examples, rng)
    pairs = pairs.select_subset(rows)
    score_scales = np.array(
        [np.quantile(column[column > 0], 0.05) if column.any() else 1 for column in pairs.scores.T],
        dtype=np.float32,
    )
    pair_features, source_features = _transform_features(pairs, score_scales)
    features = np.hstack([pair_features, source_features[pairs.rows]])
    means = features.mean(axis=0)
    means[-1] = 0  # the constant column
    deviations = features.std(axis=0) + 0.01
    deviations[-1] = 1
    features -= means
    features /= deviations
    max_odds = (hidden_ratio / sampling_rates).astype(np.float32)
    layer, output_weights = _maximize_likelihood(
        features,
        examples.labels[rows],
        weights.astype(np.float32),
        pairs.prior_logits,
        max_odds,
        rng,
    )
    layer /= deviations[:, None]
    layer[-1] -= means @ layer
    return Network(score_scales, layer, output_weights)


def _subsample_negatives(
    examples: Examples, rng: np.random.Generator
) -> tuple[Ints, Floats, Floats]:
    """Keep all positives, and mostly high-scoring negatives. Return rows, weights and rates.

    A rate depends on the features alone, so it only divides the odds of a positive.
    """
    pairs, labels, source_weights = examples
    importances = 0.05 + _compute_relative_scores(pairs).mean(axis=1)
    row_count = min(_ROWS_PER_POSITIVE * int(labels.sum()), _MAX_ROW_COUNT)
    rates = np.minimum(importances * row_count / (importances @ source_weights), 1)
    expected_counts = np.where(labels, 1, rates * source_weights)
    rows = np.flatnonzero(rng.random(len(labels)) < expected_counts)
    return rows, np.maximum(expected_counts[rows], 1), rates[rows]


def _compute_relative_scores(pairs: Pairs) -> Floats:
    return pairs.scores / (pairs.score_maxima + np.float32(1e-30)).take(pairs.rows, axis=0)


def _transform_features(pairs: Pairs, score_scales: Floats) -> tuple[Floats, Floats]:
    """Return the network's inputs for each pair, and those for each source, which end with a 1."""
    pair_columns = [
        np.log(1 + pairs.scores / score_scales),
        np.sqrt(_compute_relative_scores(pairs)),
        pairs.pair_features,
    ]
    source_columns = [
        np.log(1 + pairs.score_maxima / score_scales),
        pairs.source_features,
        np.ones((len(pairs.source_features), 1), np.float32),
    ]
    return np.hstack(pair_columns), np.hstack(source_columns)


def _maximize_likelihood(
    features: Floats,
    labels: Bools,
    weights: Floats,
    prior_logits: Floats,
    max_odds: Floats,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Run Adam, and return the layer and its output weights. Weight decay favors the prior."""
    feature_count = features.shape[1]
    # The last row holds the output weights, so that one update covers all parameters.
    parameters = np.zeros((feature_count + 1, _HIDDEN_UNIT_COUNT + 1), np.float32)
    layer = parameters[:-1]
    output_weights = parameters[-1]
    layer[:, :-1] = rng.normal(size=(feature_count, _HIDDEN_UNIT_COUNT)) / np.sqrt(feature_count)
    gradient, momentum, variance = np.zeros((3, *parameters.shape), np.float32)
    weights = weights / (weights.mean() * _BATCH_SIZE)
    weight_decay = _WEIGHT_DECAY / int(labels.sum())
    step_count = int(np.clip(labels.sum() // _POSITIVES_PER_STEP, *_STEP_COUNT_RANGE))
    for step in track_progress(range(1, step_count + 1), "fitting"):
        output_weights[-1] = 1
        batch = rng.integers(len(features), size=_BATCH_SIZE)
        inputs = features.take(batch, axis=0)
        activations = inputs @ layer
        active_mask = activations > 0
        active_mask[:, -1] = True
        activations *= active_mask
        probabilities = expit(activations @ output_weights + prior_logits[batch])
        odds = max_odds[batch] * probabilities
        errors = (odds / (1 + odds) - labels[batch]) * (1 - probabilities) * weights[batch]
        gradient[:-1] = inputs.T @ (active_mask * errors[:, None]) * output_weights
        gradient[-1] = errors @ activations
        gradient += weight_decay * parameters
        momentum += (1 - _MOMENTUM_DECAY) * (gradient - momentum)
        variance += (1 - _VARIANCE_DECAY) * (gradient**2 - variance)
        learning_rate = _LEARNING_RATE * min(1, 2 * (1 - step / step_count))
        learning_rate *= (1 - _VARIANCE_DECAY**step) ** 0.5 / (1 - _MOMENTUM_DECAY**step)
        parameters -= learning_rate * momentum / (np.sqrt(variance) + 1e-8)
        parameters[np.abs(parameters) < 1e-10] = 0  # denormal numbers are slow
    return layer, output_weights


@kernel
def _add_network_output(
    rows: Ints,
    pair_features: Floats,
    source_features: Floats,
    weights: Floats,
    output_weights: Floats,
    logits: Floats,
) -> None:
    """Add the output to `logits`. BLAS would round a pair differently in different batches."""
    unit_count = len(output_weights)
    pair_feature_count = pair_features.shape[1]
    source_terms = np.empty(unit_count, np.float32)
    # The inner loops run over a tile of pairs, so that they vectorize.
    inputs = np.empty((pair_feature_count, _TILE_SIZE), np.float32)
    activations = np.empty((unit_count, _TILE_SIZE), np.float32)
    for start in range(0, len(rows), _TILE_SIZE):
        size = min(_TILE_SIZE, len(rows) - start)
        for column in range(size):
            pair = start + column
            if pair == 0 or rows[pair] != rows[pair - 1]:
                for unit in range(unit_count):
                    source_terms[unit] = 0
                for feature in range(source_features.shape[1]):
                    value = source_features[rows[pair], feature]
                    for unit in range(unit_count):
                        source_terms[unit] += value * weights[pair_feature_count + feature, unit]
            for unit in range(unit_count):
                activations[unit, column] = source_terms[unit]
            for feature in range(pair_feature_count):
                inputs[feature, column] = pair_features[pair, feature]
        tile_logits = logits[start:]
        for unit in range(unit_count):
            for feature in range(pair_feature_count):
                weight = weights[feature, unit]
                for column in range(size):
                    activations[unit, column] += weight * inputs[feature, column]
            floor = np.float32(0 if unit < unit_count - 1 else -np.inf)
            output_weight = output_weights[unit]
            for column in range(size):
                tile_logits[column] += output_weight * max(activations[unit, column], floor)
