"""Guaranteed error bars from noisy samples."""

from hypercircle import _core
from hypercircle._core import Objective, Solver
from hypercircle._internal.problem import kernel_matrix
from hypercircle.comparison import Comparison, compare, experiment, export_suite
from hypercircle.covariance import Covariance
from hypercircle.errors import InfeasibleError, SolverError, TuningWarning
from hypercircle.problems import Batch, Cones, DualProblem, KernelForm, SpectralForm, Verdict
from hypercircle.regressor import HypercircleRegressor
from hypercircle.results import Bounds, Bracket, Witness, Witnesses
from hypercircle.ridge import HypercircleRidge
from hypercircle.solvers import available_solvers, check_solver, load_plugin, register_solver
from hypercircle.tuning import Tuning, tune

__version__ = _core.version()

__all__ = [
    "Batch",
    "Bounds",
    "Bracket",
    "Comparison",
    "Cones",
    "Covariance",
    "DualProblem",
    "HypercircleRegressor",
    "HypercircleRidge",
    "InfeasibleError",
    "KernelForm",
    "Objective",
    "Solver",
    "SolverError",
    "SpectralForm",
    "Tuning",
    "TuningWarning",
    "Verdict",
    "Witness",
    "Witnesses",
    "available_solvers",
    "check_solver",
    "compare",
    "experiment",
    "export_suite",
    "kernel_matrix",
    "load_plugin",
    "register_solver",
    "tune",
]
