# Each folder adds its own programs. Plain includes keep the binaries directly in build/example.
file(GLOB example_parts CONFIGURE_DEPENDS */targets.cmake)
foreach(part IN LISTS example_parts)
  include(${part})
endforeach()
