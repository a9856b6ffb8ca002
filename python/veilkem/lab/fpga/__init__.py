"""The masked system on a ULX3S board: its firmware, its simulation and its bitstream."""
