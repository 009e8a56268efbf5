"""The optimization stages of the general drawing."""
