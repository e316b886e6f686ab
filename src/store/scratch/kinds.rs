//! Tells ignored files apart: installed dependencies, what was made from the project's code, and
//! data. A doubt goes against copying, since a missing file shows and a stale one does not.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::store::globs;

/// Patterns are as in `.gitignore`, with a space between two.
const DEPENDENCIES: &str = "node_modules .yarn .pnp.* bower_components vendor third_party .bundle \
                            .tox .nox __pypackages__";

/// What tools put among the dependencies, though it comes from the project's code. pnpm gives the
/// last name to its copy of a local folder.
const MADE_AMONG_DEPENDENCIES: &str = ".cache .vite .vite-temp .vitest .prisma *@file+*";

const BUILD_OUTPUT: &str = "build _build .build dist dist-* out .output obj target cmake-build-* \
                            bazel-* CMakeFiles .gradle .next .nuxt .svelte-kit .turbo .nx .vite \
                            __pycache__ .*cache .hypothesis .testmondata* *.tsbuildinfo \
                            coverage .coverage .coverage.* .nyc_output htmlcov *.log \
                            *.{pyc,pyo,pyd,o,a,so,dylib,dll,exe,node,wasm,class,rlib,whl} \
                            *.{js,mjs,cjs,ts,css}.map";

/// A folder with one of these is a cache, a build folder or a Conda environment, whatever its name.
const SIGNS_OF_OUTPUT: [&str; 4] = ["CACHEDIR.TAG", "CMakeCache.txt", "build.ninja", "conda-meta"];

const CODE: &str =
    "*.{js,mjs,cjs,jsx,ts,mts,cts,tsx,css,py,pyi,rb,php,go,rs,java,kt,jar,c,h,cc,cpp,hpp}";

/// The endings of files from which code is generated.
const GENERATOR_INPUTS: &str = "ts mts cts tsx jsx coffee vue svelte scss less pyx proto thrift \
                                graphql y l g4 peg pegjs peggy in templ";

/// How ELF and Mach-O programs begin.
const PROGRAM_HEADERS: [&[u8; 4]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

fn matches_any(patterns: &str, path: &str) -> bool {
    patterns.split(' ').any(|pattern| globs::matches(pattern, path))
}

fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

pub fn is_virtual_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

/// Whether a path of the checkout is, or is in, a place for installed dependencies.
pub fn is_dependency(path: &str) -> bool {
    matches_any(DEPENDENCIES, path)
}

pub fn is_made_among_dependencies(path: &Path) -> bool {
    let is_beside_packages = path
        .parent()
        .is_some_and(|folder| folder.ends_with("node_modules") || folder.ends_with(".pnpm"));
    let name = name_of(path);
    is_beside_packages && matches_any(MADE_AMONG_DEPENDENCIES, &name) && !name.contains(".tgz")
}

/// Whether a path of the checkout has the name of build output, or lies in a folder that has.
pub fn is_named_as_output(path: &str) -> bool {
    matches_any(BUILD_OUTPUT, path)
}

/// Whether the file or folder is build output or a cache, by its own name or by what it holds.
pub fn is_output(path: &Path) -> bool {
    if is_named_as_output(&name_of(path)) {
        return true;
    }
    if path.is_dir() {
        return SIGNS_OF_OUTPUT.iter().any(|sign| path.join(sign).exists());
    }
    let mut header = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && PROGRAM_HEADERS.contains(&&header)
}

pub fn is_code(path: &Path) -> bool {
    matches_any(CODE, &name_of(path))
}

/// The names, less their endings, of the tracked files from which code may be generated.
pub struct GeneratorInputs(Vec<String>);

impl GeneratorInputs {
    pub fn among(tracked: &[String]) -> Self {
        let mut stems = Vec::new();
        for path in tracked {
            if let Some((stem, ending)) = name_of(Path::new(path)).rsplit_once('.')
                && GENERATOR_INPUTS.split(' ').any(|known| known == ending)
            {
                stems.push(stem.to_owned());
            }
        }
        Self(stems)
    }

    /// Whether this is code that is named after one, as `a.js` after `a.ts` or `a_pb2.py` after
    /// `a.proto`.
    pub fn gave(&self, path: &Path) -> bool {
        let name = name_of(path);
        let is_named_after = |stem: &String| {
            name.strip_prefix(stem.as_str()).is_some_and(|rest| {
                rest.is_empty()
                    || ["_pb", "_grpc", "_templ", "."].iter().any(|s| rest.starts_with(s))
            })
        };
        is_code(path) && self.0.iter().any(is_named_after)
    }
}
