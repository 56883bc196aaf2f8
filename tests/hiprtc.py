"""Compiling with the real hipRTC, in a process of its own: its LLVM clashes with libclang's."""

import subprocess
import sys

import pytest

PROGRAM = """
import ctypes, sys
rtc, program, log = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p(), ctypes.create_string_buffer(2**20)
rtc.hiprtcCreateProgram(ctypes.byref(program), sys.stdin.buffer.read(), b"k.cu", 0, None, None)
status = rtc.hiprtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"--offload-arch=gfx942"))
rtc.hiprtcGetProgramLog(program, log)
sys.exit(f"{status}: {log.value.decode()}" if status else 0)
"""


def assert_hiprtc_compiles(hip_sdk, text):
    library = next(hip_sdk.glob("runtime/lib/libhiprtc.so*"), None)
    if not library:
        pytest.skip("the SDK has hipRTC on x86-64 only")
    command = [sys.executable, "-c", PROGRAM, library]
    run = subprocess.run(command, input=text, text=True, capture_output=True, check=False)
    assert run.returncode == 0, run.stderr
