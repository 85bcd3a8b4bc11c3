include(${CMAKE_CURRENT_LIST_DIR}/symshape-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/symshape-parts.cmake)

if(NOT SYMSHAPE_HANA_INCLUDE_DIR)
  set(symshape_FOUND FALSE)
  set(symshape_NOT_FOUND_MESSAGE "${SYMSHAPE_HANA_IS_MISSING}")
  return()
endif()
set_property(TARGET symshape::symshape APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${SYMSHAPE_HANA_INCLUDE_DIR})

foreach(symshape_part IN LISTS symshape_FIND_COMPONENTS)
  if(TARGET symshape::${symshape_part})
    set(symshape_${symshape_part}_FOUND TRUE)
  elseif(symshape_FIND_REQUIRED_${symshape_part})
    set(symshape_FOUND FALSE)
    set(symshape_NOT_FOUND_MESSAGE
      "symshape has no ${symshape_part} here: onnx needs protozero, and paddle and saved need nlohmann-json.")
  endif()
endforeach()
