"""How well the raters of the Toronto NeuroFace data set agreed (Bandini et al., III-C and III-D)."""

RATERS_NRMSE_PCT = 1.36
# Per cent of their frames under each nRMSE.
RATERS_UNDER_PCT = {2: 90.1, 5: 100.0}
# The paper does not say which weights it used.
RATERS_KAPPA = {"symmetry": 0.57, "rom": 0.59, "speed": 0.41, "variability": 0.61, "fatigue": 0.33}
