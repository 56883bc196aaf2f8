#!/bin/bash
#SBATCH --gpus=1
ROCM_PATH=${ROCM_PATH:-$(hipconfig --rocmpath)}
HIP_ARCH=${HIP_ARCH:-gfx942}

set -eu
module load cuda/12.2
export PATH=${ROCM_PATH}/bin:$PATH
export LD_LIBRARY_PATH="${ROCM_PATH}/lib:${LD_LIBRARY_PATH:-}"

NVCC=${NVCC:-hipcc}
FLAGS="-O3 --offload-arch=${HIP_ARCH} -fPIC -Wno-narrowing -fno-strict-aliasing -fno-strict-return"
LIBS=(-lhipblas -lhiprand)

if ! command -v hipcc >/dev/null; then
  echo "nvcc is missing" >&2
fi
cat <<END
nvcc -arch=sm_80 is what this runs
END
for source in *.cu; do
  $NVCC $FLAGS -c "$source"
done
hipcc -shared *.o "${LIBS[@]}" -o libkernels.so
make -C tests ARCH=${HIP_ARCH}
nvprof ./tests/run
