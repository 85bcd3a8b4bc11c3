"""A separate project builds a kernel with each way of getting the library.

Usage: install_test.py BUILD_FOLDER CMAKE COMPILER HANA_FOLDER VERSION
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD, CMAKE, COMPILER, HANA, VERSION = sys.argv[1:]
ROOT = Path(__file__).parents[2]
HAS_COMMAND = (Path(BUILD) / "example/symshape").exists()


class Install(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.user = shutil.copytree(ROOT / "test/install/user", self.folder / "user")
        shutil.copy(ROOT / "example/kernels/first_kernel.cpp", self.user)

    def call(self, *command, status=0, **options):
        done = subprocess.run(command, capture_output=True, text=True, **{"cwd": self.folder} | options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def configure(self, *options, status=0):
        known = [f"-DCMAKE_CXX_COMPILER={COMPILER}", f"-DSYMSHAPE_HANA_INCLUDE_DIR={HANA}"]
        return self.call(CMAKE, "-S", self.user, "-B", "build", *known, *options, status=status)

    def build_and_run(self):
        self.call(CMAKE, "--build", "build")
        self.assertIn("T >= 400", self.call(self.folder / "build/kernel"))

    def install(self):
        self.call(CMAKE, "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved here")

    def test_an_installed_prefix(self):
        prefix = self.install()
        self.assertIn("has no nothing", self.configure(f"-DCMAKE_PREFIX_PATH={prefix}", "-DPARTS=nothing", status=1))
        self.configure("-DPARTS=" + "onnx;paddle;saved" * HAS_COMMAND)
        self.build_and_run()
        if HAS_COMMAND:
            self.assertEqual(self.call(prefix / "bin/symshape", "--version"), f"symshape {VERSION}\n")

    def test_an_archive(self):
        self.call(
            Path(CMAKE).with_name("cpack"), "--config", f"{BUILD}/CPackConfig.cmake", "-B", self.folder / "packed"
        )
        (archive,) = (self.folder / "packed").glob("*.tar.gz")
        self.call(CMAKE, "-E", "tar", "xf", archive)
        self.configure(f"-DCMAKE_PREFIX_PATH={self.folder / archive.name.removesuffix('.tar.gz')}")
        self.build_and_run()

    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_fetching_builds_nothing_else(self):
        origin = self.folder / "origin"
        for part in (".cmake", "include", "example", "test"):
            shutil.copytree(ROOT / part, origin / part)
        shutil.copy(ROOT / "CMakeLists.txt", origin)
        git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "All"]):
            self.call(*git, *step)
        absent = ["-DSYMSHAPE_PROTOZERO_INCLUDE_DIR=OFF", "-DSYMSHAPE_NLOHMANN_INCLUDE_DIR=OFF"]
        self.configure(f"-DSYMSHAPE_URL={origin.as_uri()}", *absent)
        self.build_and_run()
        self.assertEqual([path.name for path in (self.folder / "build").rglob("*.cpp.o")], ["first_kernel.cpp.o"])
        self.assertNotIn("Catch2", (self.folder / "build/CMakeCache.txt").read_text())

    @unittest.skipUnless(shutil.which("pkg-config"), "needs pkg-config")
    def test_pkg_config(self):
        environment = os.environ | {"PKG_CONFIG_PATH": str(self.install() / "share/pkgconfig")}
        flags = shlex.split(self.call("pkg-config", "--cflags", f"symshape = {VERSION}", env=environment))
        self.call(COMPILER, "-std=c++20", *flags, f"-I{HANA}", "-fsyntax-only", self.user / "first_kernel.cpp")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
