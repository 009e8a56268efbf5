from .quality.recall import gari as gari
from .quality.recall import neighbor_recall as neighbor_recall
from .quality.stress import stress as stress
from .result import ConvergenceWarning as ConvergenceWarning
from .result import Layout as Layout
from .result import Report as Report
