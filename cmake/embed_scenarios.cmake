# Writes a source file that holds the text of every scenario, so that the library needs no data files.
function(mqspec_embed_scenarios folder output)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.jsonl)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    get_filename_component(rule ${file} NAME_WLE)
    file(READ ${file} text)
    string(APPEND entries "      ScenarioFile{\"${rule}\", R\"jsonl(${text})jsonl\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include <array>

#include "oracle/generate/scenarios.hpp"

namespace mqspec::oracle {

constexpr std::array embedded_files{
@entries@};

std::span<const ScenarioFile> scenario_files() { return embedded_files; }

}
]])
endfunction()
