mqspec_sources(sources schema spec machine)
mqspec_library(model ${sources})
mqspec_hide_from_fuzzers(mqspec_model)
