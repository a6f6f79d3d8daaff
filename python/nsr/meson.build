package_dir = python.get_install_dir(pure: false, subdir: 'nsr')
# Meson's choice under /usr/local is a folder that Debian's Python does not search.
searched = run_command(python, '-c', 'import sysconfig; print(sysconfig.get_path("platlib"))',
  check: true).stdout().strip()
if (get_option('prefix') == '/usr/local' and searched.startswith('/usr/local/')
    and get_option('python.platlibdir') == '' and not get_option('wheel'))
  package_dir = searched / 'nsr'
endif

# python.extension_module() knows the stable ABI only from Meson 1.3 on. libnsr is linked in and
# hidden, so that the module needs no other and clashes with none that GStreamer loads.
python_module = shared_module('_nsr', python_sources,
  name_prefix: '', name_suffix: 'abi3.so',
  dependencies: [nsr_internal_dep,
    python_dep.partial_dependency(compile_args: true, includes: true).as_system()],
  link_args: '-Wl,--exclude-libs,ALL',
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: package_dir)

package_files = ['__init__.py', '_libraries.py', '_nsr.pyi', 'py.typed']
install_data(package_files, install_dir: package_dir)
# With these copies, the build's python/ folder can be put on PYTHONPATH.
foreach name : package_files
  configure_file(input: name, output: name, copy: true)
endforeach
