# CMake toolchain for the RISC-V system of hardware/soc.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR riscv32)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_ASM_COMPILER ${CMAKE_C_COMPILER})
find_program(CMAKE_AR riscv64-unknown-elf-gcc-ar)
find_program(CMAKE_RANLIB riscv64-unknown-elf-gcc-ranlib)

set(CMAKE_C_FLAGS_INIT "-march=rv32imc_zicsr -mabi=ilp32 --specs=picolibc.specs")
set(CMAKE_ASM_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")
# The run-time libraries come for rv32im and rv32imac, and the core has no atomics.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-march=rv32im -nostartfiles")
