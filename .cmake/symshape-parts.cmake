# Finds the dependencies, and adds each optional part whose own is there. Serves the source tree and installed copies.

# Only headers are needed, so any layout of Boost will do.
find_path(SYMSHAPE_HANA_INCLUDE_DIR boost/hana.hpp)
set(SYMSHAPE_HANA_IS_MISSING "symshape needs Boost.Hana (Debian: libboost-dev; conda-forge: libboost-headers).")

function(symshape_add_part part header)
  string(REGEX REPLACE "/.*" "" library ${header})
  string(TOUPPER SYMSHAPE_${library}_INCLUDE_DIR folder)
  find_path(${folder} ${header})
  if(${folder} AND NOT TARGET symshape::${part})
    add_library(symshape::${part} INTERFACE IMPORTED ${SYMSHAPE_PART_SCOPE})
    target_link_libraries(symshape::${part} INTERFACE symshape::symshape)
    target_include_directories(symshape::${part} SYSTEM INTERFACE ${${folder}})
  endif()
endfunction()

symshape_add_part(onnx protozero/pbf_reader.hpp)
symshape_add_part(paddle nlohmann/json.hpp)
symshape_add_part(saved nlohmann/json.hpp)
