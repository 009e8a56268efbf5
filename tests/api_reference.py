"""Writes docs/api.md from the docstrings: ``python -m tests.api_reference > docs/api.md``."""

import inspect
import re

import nx_embed as ne
from nx_embed.sklearn import GraphEmbedding

SHARED_PARAMETERS = re.compile(
    r"dim=2, scale=1, center=None, seed=0, store_pos_as=None, progress=None"
)
SECTION_PACKAGES = {
    "Layouts": "nx_embed.layouts",
    "Builders": "nx_embed.connectivity",
    "Scores": "nx_embed.quality",
    "Link prediction and similar nodes": ("nx_embed.link_prediction", "nx_embed.similarity"),
    "Collections of graphs": "nx_embed.graph_space",
    "Plots, in `nx_embed.plot`": "nx_embed.plot",
    "Export": "nx_embed.export",
    "The transformer, in `nx_embed.sklearn`": "nx_embed.sklearn",
}


def convert_to_markdown(text):
    return " ".join(text.replace("``", "`").split())


def format_entry(function):
    parameters = inspect.signature(function).parameters.values()
    unannotated = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    signature = re.sub(
        r"<function (\w+) at \w+>", r"\1", SHARED_PARAMETERS.sub("…", str(unannotated))
    )
    summary = convert_to_markdown(inspect.getdoc(function).split("\n\n")[0])
    return f"- **`{function.__name__}`**`{signature}`<br>\n  {summary}"


def render_page():
    public_objects = [getattr(ne, name) for name in ne.__all__ if name != "plot"]
    public_objects += [getattr(ne.plot, name) for name in ne.plot.__all__] + [GraphEmbedding]
    lines = [
        "# API reference\n",
        "`help(ne.spe_layout)`, and so on, gives each function's parameters, an example and its",
        "source in the literature. `…` stands for the [shared arguments](contract.md).",
    ]
    for title, package in SECTION_PACKAGES.items():
        lines.append(f"\n## {title}\n")
        lines += [
            format_entry(item) for item in public_objects if item.__module__.startswith(package)
        ]
    introduction, attributes = inspect.getdoc(ne.Report).split("Attributes\n----------\n")
    lines += [
        "\n## Report\n",
        convert_to_markdown(inspect.getdoc(ne.Layout)).replace("A dict", "A `Layout` is a dict"),
    ]
    lines += [convert_to_markdown(introduction), "\n| field | meaning |\n|---|---|"]
    for names, description in re.findall(r"^(\S.*) : .*\n((?: +.*\n?)+)", attributes, re.MULTILINE):
        lines.append(f"| `{names}` | {convert_to_markdown(description)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(render_page(), end="")
