cmake_minimum_required(VERSION 3.21)
project(veilkem VERSION 0.1.0 DESCRIPTION "Masked post-quantum key encapsulation" LANGUAGES C)

set(VEILKEM_SHARES 2 CACHE STRING "Shares per secret, 1 to 16; 1 is unprotected")
set(VEILKEM_ARCH portable CACHE STRING "Kernels: portable, cortex-m4 or rv32-pq")
set_property(CACHE VEILKEM_ARCH PROPERTY STRINGS portable cortex-m4 rv32-pq)

if(VEILKEM_ARCH MATCHES "^(cortex-m4|rv32-pq)$")
  enable_language(ASM)
endif()

include(cmake/veilkem-library.cmake)
veilkem_add_library(veilkem STATIC "${VEILKEM_SHARES}" "${VEILKEM_ARCH}")
add_library(veilkem::veilkem ALIAS veilkem)

option(VEILKEM_INSTALL "Install the library, its headers and its package files"
  ${PROJECT_IS_TOP_LEVEL})
if(VEILKEM_INSTALL)
  include(cmake/veilkem-install.cmake)
endif()
