"""The RISC-V system and its accelerators: simulation, synthesis and checks of the masking."""
