"""The tuned parameters of the drawing, in one record.

Only constants that are compiled into a kernel stand beside that kernel.

Lengths are in node spacings: the layout is scaled so that a uniform grid of its nodes has spacing
1. A `Schedule` is interpolated geometrically from the first step to the last. A `Budget` has one
value for each of `DrawingConfig.budget_node_counts`, and is interpolated for other node counts.
"""

from enum import Enum, auto
from typing import Any, NamedTuple

type Schedule = tuple[float, float]
type Budget = tuple[int, int, int, int]


class Preset(Enum):
    """The kind of input that a `DrawingConfig` is tuned for."""

    DEFAULT = auto()
    MESH = auto()
    GROUPED = auto()
    FIXED_AXIS = auto()
    VECTORS = auto()


class Keyframes(NamedTuple):
    """The parameters of `optimize_positions`, interpolated linearly between even time steps."""

    step_count: int
    step_size: tuple[float, ...]
    sharpness: tuple[float, ...]
    recall_weight: tuple[float, ...]
    clearance_weight: tuple[float, ...]
    anchor_weight: tuple[float, ...] = (0.0,)


class PivotStressConfig(NamedTuple):
    """The first stage, and the weak force that preserves global structure in later ones."""

    pivot_counts: Budget = 128, 128, 128, 48
    step_counts: Budget = 60, 30, 30, 20
    momentum: float = 0.7
    smoothing: float = 1.0  # pair weights are capped below this many mean distances to a pivot
    jitter: float = 0.01  # separates nodes with identical pivot distances


class TsneConfig(NamedTuple):
    """The second stage."""

    step_counts: Budget = 150, 300, 300, 200
    initial_width: float = 0.15  # of the kernel, as a fraction of the drawing's side
    final_width: float = 0.5
    annealing_fraction: float = 0.83  # fraction of the steps over which the kernel narrows
    max_exaggeration: Schedule = 4.0, 1.0  # over the first half of the steps
    momentum: float = 0.9
    damping: float = 0.05  # stiffness that a neighbor adds at any distance
    spring_weight: float = 0.0  # linear attraction, so that long edges keep contracting
    stress_weight: float = 0.8
    theta_squared: float = 1.5  # Barnes-Hut threshold on (cell size / distance) ** 2
    rebuild_interval: int = 12
    global_update_interval: int = 4  # steps between updates of the stress and penalty terms


class SoftRecallConfig(NamedTuple):
    """The last stage."""

    step_counts: Budget = 200, 420, 420, 105
    recall_weight: float = 1.0  # relative to the minimum-spacing penalty
    steepness: Schedule = 4.0, 35.0  # the sigmoid's slope in log(distance / radius)
    steepness_exponent: float = 0.3  # of the degree: more neighbors allow a steeper sigmoid
    attraction: Schedule = 0.5, 0.2  # residual attraction of a neighbor far outside the radius
    step_size: Schedule = 0.08, 0.012
    spring_weight: float = 0.0
    stress_weight: float = 2.0
    moment_decays: tuple[float, float] = 0.2, 0.05  # of Adam's first and second moments
    extra_non_neighbors: int = 4  # non-neighbors tracked in addition to the degree
    max_neighbors: int = 128  # a node of higher degree is moved only by its neighbors' terms
    search_displacement: float = 0.5  # cumulative step size between non-neighbor searches
    global_update_interval: int = 6
    # If weights differ, each node's k strongest neighbors should be its k nearest, for each k here.
    rank_cutoffs: tuple[int, ...] = 1, 2, 4, 7, 10
    # The remaining weight goes to the recall of all neighbors.
    cutoff_weights: tuple[float, ...] = 0.12, 0.14, 0.2, 0.16, 0.08


class MeshConfig(NamedTuple):
    """Thresholds that detect a mesh, and parameters that keep its edge lengths uniform."""

    max_degree_variation: float = 0.4  # coefficient of variation
    min_path_ratio: float = 1.3  # mean path length, relative to a random graph
    path_source_count: int = 4  # nodes from which that length is sampled
    max_flat_stress: float = 0.02  # a square grid has 0.012, since paths cannot go diagonally
    max_stress: float = 0.05  # above this, a graph is a mesh only if its edge lengths are uniform
    max_length_variation: float = 0.4  # coefficient of variation of uniform edge lengths
    blend_stress: tuple[float, float] = 0.085, 0.125  # over this range, the preset fades out
    flat_blend_stress: tuple[float, float] = 0.03, 0.05  # likewise for `FLAT_CONFIG`
    flat_step_counts: Budget = 200, 400, 350, 110  # of the soft recall, if t-SNE is skipped
    min_flat_recall: float = 0.75  # after pivot stress; with less, t-SNE runs even on a flat mesh
    max_planar_nodes: int = 10_000  # of a mesh that is drawn from its Tutte embedding
    min_interior_fraction: float = 0.8  # of such a mesh's edges, which lie in two triangles
    min_planar_score: float = 0.92  # recall minus added stress, to try no other candidate
    hole_radius: float = 0.35  # times the square root of the number of nodes around the hole
    hole_stiffness: float = 3.0
    min_axis_energy_ratio: float = 0.3  # an MDS axis with less edge energy only bends the drawing
    min_lattice_spacing: float = 0.5  # in edge lengths
    length_tolerance: float = 0.08  # a drawing with a smaller range of edge lengths is not refined
    max_pair_count: int = 2_000_000  # second-neighbor pairs in a lattice candidate
    max_mean_degree: float = 8.0  # of a lattice candidate
    min_recall: float = 0.8  # from which an exact lattice is searched for
    learning_rate: Schedule = 0.5, 0.02  # fraction of an error that one SGD step removes
    epoch_count: int = 40
    tension: Schedule = 0.3, 1e-5  # outward force, as a fraction of the edge length
    repulsion: Schedule = 0.3, 0.02  # between second neighbors, in the same unit
    repulsion_softening: float = 0.1  # added to their squared distance
    equalization_steps: int = 80
    equalization_momentum: float = 0.7


class SearchConfig(NamedTuple):
    """The exact search on small graphs, where one neighbor changes the recall a lot."""

    max_nodes: int = 150
    min_recall: float = 0.8  # from which an exact drawing is searched for
    step_count: int = 300
    pair_budget: int = 10_000  # attempts × n², which limits a failed search to about 10 ms
    max_attempts: int = 24
    max_attempts_2d: int = 8  # fewer, because the symmetry search follows
    margin: float = 0.05  # between neighbors and non-neighbors
    noise: float = 0.5  # added for each further attempt
    # A component below this node count and this fraction of the graph is small.
    small_component_limits: tuple[int, float] = 50, 0.05
    small_component_iteration_scale: float = 0.3


class SelectionConfig(NamedTuple):
    """The score that compares candidates. Its unit is recall, and the stress has weight 1."""

    strong_recall_fraction: float = 2 / 3  # of the recall of a weighted graph
    exact_bonus: float = 0.13
    marker_overlap_weight: float = 1.0
    crossing_weight: float = 0.18  # of the square root of the crossings per edge
    crossing_free_bonus: float = 0.05
    crossing_bonus_factor: float = 0.7  # scales a bonus if another candidate has no crossing
    any_overlap_penalty: float = 0.3  # added to the fraction of nodes on edges, if it is not 0
    clearable_overlap_weight: float = 0.35  # of overlaps that edge clearance can still remove
    crowding_weight: float = 0.5
    crowding_distance: float = 3.0  # in marker radii
    node_distance_ratio: float = (
        2.4  # clearance that two nodes need, relative to a node and an edge
    )
    max_radius_fraction: float = 1 / 6  # marker radius, relative to the median edge
    # The recall that a candidate may give up is a constant plus a number of nodes divided by n.
    recall_tolerance: tuple[float, float] = 0.08, 2.0
    crossing_free_tolerance_factor: float = 2.0
    weighted_tolerance: float = 0.03
    warm_start_tolerance: float = 0.08  # fraction of the best recall
    sequence_tolerance: float = 0.2  # likewise; a jump between snapshots is worse than a drift
    stress_source_count: int = 24
    max_scored_edges: int = 20_000  # above this, crossings and overlaps are not compared
    max_sampled_pairs: int = 20_000  # of a node or edge and an edge, per candidate
    min_sample_size: int = 24


class RefinementConfig(NamedTuple):
    """The loss that symmetric drawings, trees and edge clearance share."""

    rank_cutoffs: tuple[int, ...] = 1, 2, 3, 4, 6, 8, 12  # readers compare few edges per node
    cutoff_weight: float = 1.5  # total over a node's cutoffs
    degree_weight: float = 0.3  # of all neighbors, for a node with more than the last cutoff
    max_ranked_twins: int = 4  # this many can have full recall and still be placed symmetrically
    max_ranked_weighted_twins: int = 6  # this many fit around a hub without seeming adjacent
    length_ratio: float = 2.5  # of the lightest edge's target length to the heaviest's
    clique_clearance: float = 0.7  # between a clique's nodes and chords, in marker radii
    max_clique_size: int = 10
    min_clique_expansion: float = 1.2


class SymmetryConfig(NamedTuple):
    """The search for symmetric drawings. Lengths are in edge lengths."""

    max_orbits: int = 12  # of a graph that is not small
    refinement_rounds: int = 3  # of color refinement, to estimate those orbits
    max_groups: int = 12
    max_smallest_groups: int = 3  # further groups of size 2
    min_attempts: int = 4
    max_attempts: int = 36
    max_large_attempts: int = 8
    work_budget: int = 2_000_000  # pair evaluations, over all steps of all attempts
    full_budget_nodes: int = 24  # larger graphs get a fraction of the budget
    min_work_fraction: float = 0.3
    weighted_work_fraction: float = 0.25  # weighted graphs have several radii per node
    exact_budget: tuple[int, float] = 15, 0.2  # attempts and work fraction if the start is exact
    size_bonus: float = 0.06  # about per doubling of the group's size
    size_bonus_exponent: float = 1.5  # of log2(size)
    size_bonus_offset: int = 5  # that power is capped at log2(size) plus this
    orbit_bonus: float = 0.22  # if nodes that look alike form one orbit
    min_orbit_bonus_size: int = 4
    max_aspect_ratio: float = 1.6  # a taller drawing is turned on its side
    generator_count: int = 8  # this many random automorphisms rarely generate a proper subgroup
    min_product_count: int = 64
    product_entries: int = 3000  # total size of their random products
    max_mirror_types: int = 4  # per rotation
    backtracking_steps: int = 10  # per search for an automorphism
    max_search_depth: int = 40
    min_correlation: float = 0.6  # of a drawing with its image, to start from that drawing
    angle_count: int = 3  # rotation angles that successive attempts cycle through
    scaling_iterations: int = 4  # power iterations of classical scaling
    final_step_exponent: float = -1.5  # of the radius in the step size: linear from 1, clipped at 0
    scaling_noise: float = 0.15  # added to a start from classical scaling
    warm_start_noise: float = 0.01
    stress_weight: float = 6.0
    leaf_stiffness: float = 4.0
    max_marker_radius: float = 0.7
    edge_clearance: float = 0.5
    edge_clearance_radii: tuple[float, float] = 1.2, 2.5  # its bounds, in marker radii
    node_distance_radii: float = 4.0
    max_node_distance: float = 0.9
    cold_start_schedule: Keyframes = Keyframes(
        110,
        step_size=(0.5, 0.25, 0.1, 0.05, 0.02, 0.001),
        sharpness=(3, 3, 5, 10, 16),
        recall_weight=(0, 0, 1, 1, 1, 1),
        clearance_weight=(0, 0, 0, 0.3, 0.5, 0.5),
    )
    warm_start_schedule: Keyframes = Keyframes(
        70, (0.08, 0.04, 0.001), (5, 16), (1,), (0.1, 0.5, 0.5)
    )


class TreeConfig(NamedTuple):
    """Crossing-free trees. A collapsed subtree of k nodes has radius √k, which is the unit."""

    max_nodes: int = 15_000
    min_edge_length: float = 1.4  # between internal nodes
    max_ring_leaves: int = 60  # more leaves are placed on a Fermat spiral
    coarsening_factor: int = 4  # ratio of collapsed subtree sizes between levels
    max_single_level_nodes: int = 40
    leaf_separation: float = 1.2  # between sibling leaves, relative to their edges
    leaf_stiffness: float = 30.0
    edge_stiffness: float = 0.5
    leaf_length: float = 2.7  # the minimum, in marker radii
    coarsest_node_count: int = 16
    height_divisor: int = 2  # a subtree is expanded as early as one of height² / this nodes
    degree_divisor: int = 3  # and as one of its parent's degree / this
    initial_marker_radius: float = 0.5
    # Markers cover a + b / (1 + (n / c)²) of the drawing's square.
    marker_area: tuple[float, float, int] = 0.025, 0.085, 300
    ring_slot: float = 1.2  # circumference per edge of a hub, in marker diameters
    ring_exclusion: float = 2.5  # of other nodes from a hub, in ring radii
    ring_exclusion_offset: float = 1.5  # in marker radii
    spiral_exclusion: float = 2.4  # in marker radii per √leaves
    spiral_clearance: float = 0.85  # fraction of a hub's clearance that its spiral may fill
    spiral_radius: float = 0.5  # likewise, of its exclusion radius
    spiral_offset: int = 4  # index of the first leaf, which leaves the center to the hub
    spiral_hub_separation: float = 1.7
    subtree_width: float = 0.6  # per √nodes
    max_clearance: float = 2.2  # in exclusion radii
    safe_fraction: float = 0.48  # of a clearance; below 1/2, so that two subtrees cannot meet
    min_step_scale: float = 0.3
    max_epoch_steps: int = 5  # displacement per epoch, in step sizes
    search_radius_factor: float = 1.5  # of a node's distance to its degree-th neighbor
    search_radius_range: tuple[int, int] = 2, 4  # in exclusion radii; the margin extends the second
    search_margin: float = 10.0
    max_chain_fraction: float = 0.48  # with more nodes of degree 2, compression would bend paths
    compression_target: float = 0.9  # of the marker radius that the width calls for
    compression_step: float = 0.88
    min_compression: float = 0.4  # a drawing that needs more is left to be bent
    steps_per_epoch: int = 12  # between two proximity queries
    coarse_schedule: Keyframes = Keyframes(36, (0.35, 0.2), (2,), (0.5,), (0.5,))
    final_schedule: Keyframes = Keyframes(
        120,
        step_size=(0.5, 0.35, 0.2, 0.02),
        sharpness=(2, 8, 25),
        recall_weight=(4, 20, 30),
        clearance_weight=(0.5, 0.5, 1.5),
    )


class ClearanceConfig(NamedTuple):
    """Moving nodes off the edges that pass through them. Lengths are in marker radii."""

    max_sparse_mean_degree: float = 7.0
    max_sparse_edges: int = 1500
    max_dense_edges: int = 300
    max_medium_nodes: int = 100  # larger graphs get one short pass
    overlap_distance: float = 0.85  # a closer edge visibly intersects the marker
    target_distance: float = 1.2
    max_radius_fraction: float = 0.7  # marker radius, relative to the median edge
    tolerated_overlap_fraction: float = 1 / 8  # of the nodes of a graph that is not small
    max_overlaps_per_node: float = 2.5  # with more, the drawing is left alone
    max_mesh_variation: float = 0.3  # coefficient of variation of a regular drawing's edges
    small_attempt_weights: tuple[float, ...] = 1.0, 3.0, 9.0
    medium_attempt_weights: tuple[float, ...] = 1.0, 1.3
    node_radius: float = 1.8  # heavy edges form tight clusters, which need a large radius
    unweighted_node_radius: float = 1.45
    unweighted_weight: float = 0.45
    # (step scale, maximum displacement, anchor weight)
    cold_start_mobility: tuple[float, float, float] = 1.0, 6.0, 0.002
    warm_start_mobility: tuple[float, float, float] = 0.3, 2.5, 0.1
    search_radius_factor: float = 1.3  # of a node's distance to its degree-th neighbor
    search_margin: float = 6.0
    leaf_stiffness: float = 20.0
    edge_stiffness: float = 0.05
    noise: float = 0.05
    # Large initial steps let a node cross a bundle of edges.
    schedule: Keyframes = Keyframes(120, (1.5, 0.75, 0.03), (3, 40), (1,), (0, 1, 5))
    large_schedule: Keyframes = Keyframes(70, (1.5, 0.75, 0.03), (3, 40), (1,), (0, 2))


class BendingConfig(NamedTuple):
    """Curving a long, thin drawing."""

    max_thickness: float = 0.2  # relative to the length
    max_curve_height: float = 0.5  # likewise, before an existing curve is straightened
    max_degree: int = 6  # of the polynomial that is fitted to that curve
    curve_sample_count: int = 200
    nodes_per_degree: int = 12
    signed_bonus: float = 0.05  # for leaving room beside a negative edge
    spacing_quantile: float = 0.05  # of the distances to the nearest point
    min_overlap_ratio: float = 0.85  # spacing over marker diameter, below which a drawing is bent
    width_fraction: float = 0.9  # of the width at which markers would touch
    aspect_ratio: float = 0.75
    min_row_gap: float = 3.0  # in thicknesses


class SignedConfig(NamedTuple):
    """Graphs with negative edges."""

    edge_length: float = 3.0  # of a negative edge, in mean path lengths over positive edges
    force: float = 2.5  # relative to a stress weight of 1
    weight_exponent: float = 2.0  # the force grows with negative over positive weight to this power
    max_force_factor: float = 30.0
    max_repelled_size_ratio: float = 0.2  # of a positive component to the largest
    boundary_gap: float = 1.2  # between such components and the rest
    stacking_cost: float = 3.0  # in log distance, per radius beyond the boundary
    direction_count: int = 400


class BatchConfig(NamedTuple):
    """Many small components, drawn together. Lengths are in edge lengths."""

    min_component_count: int = 40  # fewer distinct components are drawn one by one
    stress_steps: int = 30
    jitter: float = 0.05
    cell_size: float = 4.0  # in radii of the widest component
    anchor_force: float = 0.1
    anchor_transition_distance: float = 1.0


class InsertionConfig(NamedTuple):
    """Placing new nodes one by one. `insertion.py` has the constants of its compiled search."""

    existing_node_weight: float = 0.1  # of a node's recall, relative to the node being placed
    new_node_weight: float = 0.7
    edge_length_quantile: float = 0.25
    width_quantiles: tuple[float, float] = 0.01, 0.99


class WarmStartConfig(NamedTuple):
    """Optimization from the caller's initial positions."""

    max_length_ratio: float = 0.75  # of the strongest edges, relative to random node pairs
    replacement_margin: float = 0.05  # score by which a cold start must beat given positions
    insertion_limits: tuple[float, int] = 0.25, 2  # fraction or count of nodes inserted one by one
    min_gain: tuple[float, float] = 0.004, 0.15  # the larger of a constant and a factor of 1 / √n
    movement_weight: float = 1.5  # cost of a cold start's mean displacement, per drawing width
    # A snapshot is compared with a cold start if it is small, or if since the last comparison the
    # changed fractions of nodes sum to this much, or the score has fallen to this ratio.
    max_compared_nodes: int = 300
    max_changed_fraction: float = 2.0
    min_score_ratio: float = 0.97
    pin_tolerance: float = 0.05  # in edge lengths; a cold start that fits the pins is kept as it is
    max_pinned_fraction: float = 0.5  # with more pins, no cold start is tried
    pair_sample_size: int = 2000  # node pairs sampled to estimate the mean distance
    min_z_score: float = 2.5  # by which the strongest edges are shorter than those pairs
    edge_length_divisor: float = 2.0  # the median edge is scaled to at least min_edge_length / this
    jitter: float = 1e-3  # separates coincident nodes
    trial_iteration_scale: float = 0.12  # of the pass that estimates the gain
    anchor_force: float = 1.4  # times 1 / √n: the maximum force of an anchor
    anchor_transition_distance: float = 0.3  # distance over which that force saturates
    initial_width: float = 2.0  # of the kernel, in median edge lengths
    # Anchor forces need frequent updates and low momentum, or the drawing oscillates.
    momentum: float = 0.7
    global_update_interval: int = 2
    step_size: Schedule = 0.2, 0.012
    steepness: Schedule = 2.0, 35.0
    iteration_scale: float = 0.35


class GroupConfig(NamedTuple):
    """Each group fills a disc."""

    node_spacing: float = 0.8  # within a disc
    center_separation: float = 1.15  # in diameters of the larger disc
    max_size_ratio: float = 9.0  # a group that is smaller still may lie at a larger one's boundary
    rival_count: int = 6  # nearest and largest other groups that a node or disc is compared with
    min_distance_ratio: float = 1.25  # distance to other centers over distance to a node's own
    stiffness: float = 1.0  # of a disc's boundary
    inter_group_weight: float = 0.2  # affinity factor of an edge between groups
    min_purity: float = 0.95  # fraction of nodes nearest to their own group's center
    separation_steps: int = 100
    separation_rate: float = 1.4  # of the overlap between discs, per step
    relocation_noise_divisor: float = 3.0  # of the median distance to a group's center
    shrink_rate: float = 0.03  # per step, of a group that still crosses a border at the end
    gravity: Schedule = 0.05, 1e-4  # compacts the discs
    initial_compression: float = 0.3  # RMS radius of the disc centers, relative to a grid of them
    initial_rms_fraction: float = 0.6  # RMS radius of a group, relative to its disc
    jitter: float = 0.05


class FixedAxisConfig(NamedTuple):
    """Timelines and layers."""

    min_layer_fraction: float = 0.5  # of the nodes; with more coordinates, an axis holds layers
    max_search_edges: int = 400  # up to this, the attempt with the fewest crossings is selected
    attempt_count: int = 8
    max_aspect_ratio: float = 1 / 0.6


class VectorConfig(NamedTuple):
    """The choice between `CLUSTER_CONFIG` and `MANIFOLD_CONFIG`, and the treatment of far rows."""

    # A manifold has a low global dimension, and a low local one or, if it is noisy, a planar fit.
    max_global_dimension: float = 2.05
    max_local_dimension: float = 2.5
    max_planar_residual: float = 0.15
    # A convex region has a low dimension, and paths about as long as direct distances.
    max_convex_dimension: float = 4.0
    max_detour_ratio: float = 1.3
    probe_count: int = 24  # pivots from which path lengths are sampled
    sample_shape: tuple[int, int] = 64, 500  # of the pivot distances, for those tests
    ball_fraction: float = 0.025  # of the rows; the global dimension compares it with 10 times that
    local_sample_size: int = 200  # rows from which the local dimension is estimated
    local_neighbor_count: int = 10
    distance_exponent: float = 1.3  # restores the contrast that distances lose in high dimension
    # In d dimensions the r-th neighbor is about r ** (1 / d) away, so an affinity of
    # 1 / distance ** kernel_exponent is 1 / r ** (kernel_exponent / d).
    kernel_exponent: float = 4.5
    affinity_exponent_range: tuple[float, float] = 0.7, 1.6
    # If all rows are repeated and all lengths are tied:
    ordinal_stress_factor: float = 3000.0
    ordinal_smoothing_distance: float = 5.0  # in edge lengths
    tail_fraction: float = 0.1  # of the rows; the others are the bulk
    outlier_pivot_count: int = 15  # pivots whose median distance is a row's typical distance
    outlier_distance: float = 1.5  # edge length, in bulk radii, that marks an outlier
    saturation_distance: float = 2.0  # in bulk radii; distances approach at most twice this
    max_gap_ratio: float = 2.0  # between consecutive distances
    # In widths of the drawn bulk:
    outlier_margin: float = 0.06
    min_gap: float = 0.02  # an empty band of this width is never narrowed
    max_outer_gap: float = 0.15  # total further width of the empty bands on each side


class DrawingConfig(NamedTuple):
    pivot_stress: PivotStressConfig = PivotStressConfig()
    tsne: TsneConfig = TsneConfig()
    soft_recall: SoftRecallConfig = SoftRecallConfig()
    mesh: MeshConfig = MeshConfig()
    search: SearchConfig = SearchConfig()
    selection: SelectionConfig = SelectionConfig()
    refinement: RefinementConfig = RefinementConfig()
    symmetry: SymmetryConfig = SymmetryConfig()
    tree: TreeConfig = TreeConfig()
    clearance: ClearanceConfig = ClearanceConfig()
    bending: BendingConfig = BendingConfig()
    signed: SignedConfig = SignedConfig()
    batch: BatchConfig = BatchConfig()
    insertion: InsertionConfig = InsertionConfig()
    warm_start: WarmStartConfig = WarmStartConfig()
    groups: GroupConfig = GroupConfig()
    fixed_axis: FixedAxisConfig = FixedAxisConfig()
    vectors: VectorConfig = VectorConfig()
    preset: Preset = Preset.DEFAULT
    budget_node_counts: Budget = 700, 1500, 5000, 20_000
    max_small_nodes: int = 55  # up to this size, readers trace single edges
    marker_area_fraction: float = 0.05  # of a square figure
    packing_radius_quantile: float = 0.9  # caps the margin around an inexact component
    max_cache_resident_nodes: int = 5000  # larger graphs are reordered for memory locality
    relative_rms_radius: float = 0.38  # RMS distance from the center, as a fraction of the side
    min_edge_length: float = 0.8  # long thin graphs are scaled up to reach this edge length
    # (factor, exponent, lower bound): nodes stay max(factor / n ** exponent, lower bound) apart,
    # because small graphs are drawn with large markers.
    min_spacing: tuple[float, float, float] = 0.72, 0.18, 0.13
    disconnected_stress_weight: float = 6.0  # keeps a neighbor graph's components in position
    max_edges_per_node: int = 32  # only each node's strongest edges are optimized
    rank_exponent: float = 0.5  # in 2D, the r-th nearest point is about r ** 0.5 away
    affinity_exponent: float = 1.25  # an edge's affinity is 1 / rank ** affinity_exponent
    max_spacing_fraction: float = 0.5  # the minimum spacing is at most this many edge lengths
    # Up to 5 leaves on a ring are nearer their parent than each other. Over 12 fill a disc.
    ring_sizes: tuple[int, int] = 5, 12
    max_exact_leaves: tuple[int, ...] = 2, 5, 9  # that can have their parent nearest, by dim


DEFAULT_CONFIG = DrawingConfig()
# Linear attraction and a wide kernel keep a mesh from tearing, and stress keeps its outline.
MESH_CONFIG = DrawingConfig(
    PivotStressConfig(smoothing=2.5),
    TsneConfig(
        final_width=4.0, max_exaggeration=(100.0, 100.0), spring_weight=1.0, stress_weight=2.0
    ),
    SoftRecallConfig(step_counts=(200, 400, 350, 240), spring_weight=0.5, stress_weight=8.0),
    preset=Preset.MESH,
)
PINNED_MESH_CONFIG = MESH_CONFIG._replace(
    tsne=MESH_CONFIG.tsne._replace(stress_weight=0.2),
    soft_recall=MESH_CONFIG.soft_recall._replace(spring_weight=0.2, stress_weight=0.6),
)
# Any other graph whose path lengths fit the plane has an outline that is worth keeping.
FLAT_CONFIG = DrawingConfig(
    tsne=TsneConfig(stress_weight=3.0),
    soft_recall=SoftRecallConfig(spring_weight=0.5, stress_weight=10.0),
)
# Small components, side by side in one state. Only anchors preserve their shapes.
BATCH_CONFIG = DrawingConfig(
    soft_recall=SoftRecallConfig(
        step_counts=(90,) * 4, step_size=(0.15, 0.012), attraction=(0.3, 0.1)
    ),
    min_spacing=(0.0, 0.0, float("inf")),
)
# A Tutte embedding is far from the path lengths, and a strong pull toward them would fold it.
PLANAR_CONFIG = MESH_CONFIG._replace(
    soft_recall=SoftRecallConfig(spring_weight=0.2, stress_weight=0.6, global_update_interval=3)
)
# Path lengths ignore groups, and the disc constraint needs frequent updates.
GROUPED_CONFIG = DrawingConfig(
    tsne=TsneConfig(initial_width=0.08, stress_weight=0.05, global_update_interval=2),
    soft_recall=SoftRecallConfig(
        attraction=(0.2, 0.1), stress_weight=0.05, global_update_interval=3
    ),
    preset=Preset.GROUPED,
)
# Edges between layers cannot be short, so they need linear attraction.
FIXED_AXIS_CONFIG = DrawingConfig(
    tsne=TsneConfig(initial_width=0.3, final_width=1.0, spring_weight=0.5, stress_weight=0.5),
    soft_recall=SoftRecallConfig(spring_weight=0.5, stress_weight=1.0),
    preset=Preset.FIXED_AXIS,
)
# Clustered vectors. Exaggeration separates clusters; its final cap keeps them from becoming dots.
CLUSTER_CONFIG = DrawingConfig(
    PivotStressConfig(pivot_counts=(384, 384, 128, 48), step_counts=(10,) * 4),
    TsneConfig(
        step_counts=(300, 300, 200, 150),
        final_width=0.6,
        initial_width=0.06,
        max_exaggeration=(20.0, 2.5),
        stress_weight=1.0,
    ),
    SoftRecallConfig(
        step_counts=(150, 150, 120, 90),
        attraction=(0.2, 0.1),
        step_size=(0.025, 0.004),  # larger steps would spread the clusters into the gaps
        stress_weight=1.0,
        search_displacement=0.3,
        rank_cutoffs=(2, 5),
        cutoff_weights=(0.07, 0.1),
    ),
    preset=Preset.VECTORS,
    min_spacing=(0.3, 0.3, 0.03),
    max_edges_per_node=10,
    affinity_exponent=1.0,
)
# Vectors on a 1D or 2D manifold, which linear attraction keeps connected.
MANIFOLD_CONFIG = CLUSTER_CONFIG._replace(
    pivot_stress=PivotStressConfig(step_counts=(10,) * 4, smoothing=2.0),
    tsne=CLUSTER_CONFIG.tsne._replace(
        step_counts=(200, 200, 200, 150),
        initial_width=0.1,
        max_exaggeration=(20.0, 20.0),
        final_width=1.0,
        spring_weight=0.05,
        stress_weight=8.0,
    ),
    soft_recall=CLUSTER_CONFIG.soft_recall._replace(
        attraction=(0.5, 0.2), step_size=(0.05, 0.005), spring_weight=0.2
    ),
)


def blend_configs[Config: tuple[Any, ...]](
    first: Config, second: Config, fraction: float
) -> Config:
    """Interpolate the float fields of two records linearly. All other fields are from `first`."""
    values = []
    for value, other in zip(first, second, strict=True):
        if isinstance(value, tuple):
            value = blend_configs(value, other, fraction)
        elif isinstance(value, float):
            value += fraction * (other - value)
        values.append(value)
    return tuple.__new__(type(first), values)
