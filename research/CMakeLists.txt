# The papers' gadgets, on the library's internal types and kernels. Some are flawed, so this is a
# project of its own, which the library's build never reads. The lab and the tests set:
#   VEILKEM_SHARES  as for the library that it will be linked with
#   TYPE            STATIC for firmware, which also gets harness/; SHARED for tests on the host
cmake_minimum_required(VERSION 3.20)
project(veilkem_research LANGUAGES C)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
if(CMAKE_CROSSCOMPILING)
  enable_language(ASM)
  file(GLOB assembly CONFIGURE_DEPENDS */*.S)
  list(APPEND sources ${assembly})
else()
  file(GLOB harnesses harness/*.c)
  list(REMOVE_ITEM sources ${harnesses})
endif()

add_library(veilkem-research ${TYPE} ${sources})
set_target_properties(veilkem-research PROPERTIES C_STANDARD 11)
target_include_directories(veilkem-research PRIVATE . ../include ../src ../firmware)
target_compile_definitions(veilkem-research PRIVATE VEILKEM_SHARES=${VEILKEM_SHARES})
target_compile_options(veilkem-research PRIVATE
  "$<$<COMPILE_LANGUAGE:C>:-ffreestanding;-ffunction-sections;-fdata-sections;-Wall;-Wextra>")
