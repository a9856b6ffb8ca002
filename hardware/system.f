// vk_system. Read accelerators.f and cv32e40p.f first. The paths start at this file's folder.
soc/vk_system_pkg.sv
soc/vk_bus.sv
soc/vk_core.sv
soc/vk_data_memories.sv
soc/vk_memory.sv
soc/vk_peripherals.sv
soc/vk_system.sv
