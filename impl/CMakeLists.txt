mqspec_sources(sources .)
mqspec_library(impl ${sources})
target_link_libraries(mqspec_impl PUBLIC mqspec::model)
