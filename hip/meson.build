hip_sources = []
hip_deps = []
