speech_sources = []
speech_libraries = []
speech_deps = []
