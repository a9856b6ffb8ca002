cmake_minimum_required(VERSION 3.21)
file(STRINGS include/veilkem/veilkem.h version REGEX "^#define VEILKEM_VERSION_STRING ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(veilkem VERSION ${version} DESCRIPTION "Masked post-quantum key encapsulation" LANGUAGES C)

set(VEILKEM_SHARES 2 CACHE STRING "Shares per secret, 1 to 16; 1 is unprotected")
set(VEILKEM_ARCH auto CACHE STRING "Kernels: auto, portable, cortex-m4, armv6-m, rv32im or rv32-pq")
set_property(CACHE VEILKEM_ARCH PROPERTY STRINGS auto portable cortex-m4 armv6-m rv32im rv32-pq)
option(VEILKEM_RECOMPUTE "Re-encrypt and compare twice in a decapsulation, against faults" OFF)
set(VEILKEM_OPCODE "" CACHE STRING "For rv32-pq: 0x77 (the default), 0x0B, 0x2B, 0x5B or 0x7B")

if(VEILKEM_ARCH MATCHES "^(cortex-m4|armv6-m|rv32im|rv32-pq)$")
  enable_language(ASM)
endif()

include(cmake/veilkem-library.cmake)
# Inside another project the library is always static, since that project installs none of it.
if(BUILD_SHARED_LIBS AND PROJECT_IS_TOP_LEVEL)
  veilkem_add_library(veilkem SHARED "${VEILKEM_SHARES}" "${VEILKEM_ARCH}")
  # The sizes of the caller's buffers may change with the minor version.
  set_target_properties(veilkem PROPERTIES VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
else()
  veilkem_add_library(veilkem STATIC "${VEILKEM_SHARES}" "${VEILKEM_ARCH}")
endif()
if(VEILKEM_RECOMPUTE)
  target_compile_definitions(veilkem PRIVATE VEILKEM_RECOMPUTE=1)
endif()
if(NOT VEILKEM_OPCODE STREQUAL "")
  if(NOT VEILKEM_ARCH STREQUAL "rv32-pq")
    message(FATAL_ERROR "VEILKEM_OPCODE is only for VEILKEM_ARCH=rv32-pq")
  endif()
  target_compile_definitions(veilkem PRIVATE VEILKEM_OPCODE=${VEILKEM_OPCODE})
endif()

# Where shared libraries exist, the static one can go into one.
get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries AND VEILKEM_ARCH MATCHES "^(auto|portable)$"
   AND NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
  set_target_properties(veilkem PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
add_library(veilkem::veilkem ALIAS veilkem)

option(VEILKEM_INSTALL "Install the library, its headers and its package files"
  ${PROJECT_IS_TOP_LEVEL})
if(VEILKEM_INSTALL)
  include(cmake/veilkem-install.cmake)
endif()
