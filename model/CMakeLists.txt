mqspec_sources(sources .)
mqspec_library(model ${sources})
