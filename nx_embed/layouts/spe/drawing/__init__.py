"""SPE for dim <= 3. `pipeline.py` has the whole flow."""
