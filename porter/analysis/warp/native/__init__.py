"""`--warp native`: proofs that a kernel gives the same results when its warps are wavefronts.

A kernel is walked with its device functions inlined, and each value is classed by how it depends
on the size of a warp. Any use that is not known to cancel that dependence ends the proof.
"""
