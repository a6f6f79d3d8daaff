speech_sources = files('absent.c')
speech_libraries = []
speech_deps = []
