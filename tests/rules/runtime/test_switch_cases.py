from tests.helpers import port


def switch(body, before=""):
    return port(f"{before}int f(cudaError_t e) {{ switch (e) {{\n{body}\n}} }}\n")


def test_two_spellings_of_one_value():
    ported = switch(
        "case cudaErrorMemoryAllocation: return 1;\ncase CUDA_ERROR_OUT_OF_MEMORY: return 2;"
    )
    assert "case hipErrorMemoryAllocation: return 1;\n/* case CUDA_ERROR_OUT" in ported.text
    assert (ported.codes("warning"), ported.lines("merged-case")) == (["merged-case"], [3])


def test_labels_that_share_their_statements_are_only_a_note():
    ported = switch("case cudaErrorInvalidValue:\ncase CUDA_ERROR_INVALID_VALUE: return 2;")
    assert (ported.codes(), ported.codes("note")) == (["merged-case"], ["merged-case"])


def test_a_value_that_hip_lacks_is_no_error():
    ported = switch("case cudaErrorMisalignedAddress:\n  return 1;")
    assert "/* case cudaErrorMisalignedAddress: (not in HIP) */\n  return 1;" in ported.text
    assert (ported.codes(), ported.codes("note")) == (["dropped-case"], ["dropped-case"])


def test_the_unconditional_label_stays():
    ported = switch("#ifdef A\ncase cudaSuccess: return 1;\n#endif\ncase CUDA_SUCCESS: return 2;")
    assert "/* case cudaSuccess: (the same" in ported.text
    assert "\ncase hipSuccess: return 2;" in ported.text


def test_labels_that_never_meet_stay():
    apart = "#ifdef A\ncase cudaSuccess:\n#else\ncase CUDA_SUCCESS:\n#endif\nreturn 1;"
    nested = "case cudaSuccess: switch (r) { case CUDA_SUCCESS: return 1; }"
    for body in (apart, nested):
        ported = switch(body)
        assert (ported.text.count("case hipSuccess:"), ported.codes()) == (2, [])


def test_a_macro_that_is_a_whole_case_goes_whole():
    ported = switch("N(cudaErrorTimeout);\nN(cudaSuccess);", "#define N(x) case x: return #x\n")
    assert "/* N(cudaErrorTimeout) (not in HIP) */;\nN(hipSuccess);" in ported.text


def test_a_macro_that_falls_through_gets_a_value_that_never_comes():
    ported = switch("N(cudaErrorTimeout)", "#define N(x) case x: count++;\n")
    assert ported.codes() == [] and "N((hipError_t)1" in ported.text


def test_the_projects_own_enumerators_stay():
    ported = switch("case cudaErrorTimeout: return 1;", "enum { cudaErrorTimeout = 9 };\n")
    assert "\ncase cudaErrorTimeout: return 1;" in ported.text
