"""Labeled vectors that need no download: images of rotating objects, and short texts."""

import re
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

SCIPY_TOPICS = [
    f"scipy/{name}"
    for name in (
        *("signal", "sparse", "stats", "optimize", "linalg"),
        *("interpolate", "io", "spatial", "special", "integrate"),
    )
]
LIBRARY_TOPICS = [
    *("networkx", "matplotlib", "sklearn", "pandas", "numba"),
    *("polars", "xarray", "numpy", "_pytest", "hypothesis"),
]


def render_rotating_objects(seed, object_count=20, view_count=72, side=32):
    """Return grayscale images of random solids on a turntable, and each image's object index."""
    rng = np.random.default_rng(seed)
    images = []
    parts = []
    for index in range(object_count):
        body = parts[0] if index % 7 == 6 else draw_part(rng)  # a few objects resemble another
        parts = [body, *(draw_part(rng, rng.uniform(0.3, 0.7)) for _ in range(rng.integers(1, 4)))]
        points, normals, albedos = map(np.concatenate, zip(*parts, strict=True))
        for angle in np.linspace(0, 2 * np.pi, view_count, endpoint=False):
            rotation = Rotation.from_euler("yx", [angle, 0.3]).as_matrix()
            shades = albedos * (0.35 + 0.65 * np.clip(normals @ rotation.T @ [0.3, 0.3, 0.9], 0, 1))
            images.append(rasterize_points(points @ rotation.T, shades, side))
    return np.array(images), np.repeat(np.arange(object_count), view_count)


def draw_part(rng, size=1.0):
    """Return surface points, normals and albedos of a random striped superellipsoid."""
    directions = rng.normal(size=(int(14_000 * size**2), 3))
    exponent = rng.choice([2, 3, 8])
    points = directions / np.linalg.norm(directions, exponent, axis=1, keepdims=True)
    radii = size * rng.uniform(0.3, 1, 3)
    normals = np.sign(points) * np.abs(points) ** (exponent - 1) / radii
    stripes = np.sin(points @ rng.normal(0, 3, 3))
    albedos = rng.uniform(0.3, 0.9) * (1 + rng.uniform(0.1, 0.7) * stripes)
    offset = rng.uniform(-0.8, 0.8, 3) * (1 - size)
    return points * radii + offset, normals / np.linalg.norm(normals, axis=1)[:, None], albedos


def rasterize_points(points, shades, side):
    """Return the orthographic image, scaled to fill the frame and supersampled twice."""
    centered = points[:, :2] - (points[:, :2].min(axis=0) + points[:, :2].max(axis=0)) / 2
    pixels = ((centered / np.abs(centered).max() + 1) * (side - 1e-6)).astype(int)
    order = np.argsort(points[:, 2])
    image = np.zeros((2 * side, 2 * side))
    image[pixels[order, 1], pixels[order, 0]] = shades[order]
    return image.reshape(side, 2, side, 2).mean(axis=(1, 3)).ravel()


def read_docstrings(topic):
    """Return the first 60 words of each distinct docstring under an installed directory."""
    package, _, subdirectory = topic.partition("/")
    root = Path(find_spec(package).origin).parent / subdirectory
    texts = {}
    for path in sorted(root.rglob("*.py")):
        if "tests" not in path.parts:
            for text in re.findall(r'"""(.*?)"""', path.read_text("utf-8"), re.DOTALL):
                if len(words := re.findall(r"[A-Za-z]{2,}", text)) >= 12:
                    texts[" ".join(words[:60])] = None
    return list(texts)


def embed_texts(texts_by_topic, texts_per_topic=200, dim=50):
    """Return the truncated SVD of the TF-IDF of a sample of each topic, and the topic indices."""
    rng = np.random.default_rng(0)
    samples = [rng.permutation(texts)[:texts_per_topic] for texts in texts_by_topic]
    matrix = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(np.concatenate(samples))
    labels = np.repeat(np.arange(len(samples)), list(map(len, samples)))
    return TruncatedSVD(dim, random_state=0).fit_transform(matrix), labels
