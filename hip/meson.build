hip_sources = files('absent.c')
hip_deps = []
