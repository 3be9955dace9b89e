# shellcheck shell=bash disable=SC2034
# What each task of ./dev needs, and how it gets it.
# An entry is DEBIAN_PACKAGE=PROBE, where the probe is a command or pkg-config:NAME. With no probe,
# only Debian's package database can tell.

BUILD_PACKAGES=(gcc=cc libc6-dev= binutils=ar ninja-build=ninja pkg-config=pkg-config
    liblua5.4-dev=pkg-config:lua5.4)
TEST_PACKAGES=("g++=c++" clang=clang libclang-rt-dev= libcmocka-dev=pkg-config:cmocka git=git
    python3=python3 python3-venv= python3-dev= cmake=cmake make=make)
# Without these the MPI tests are skipped.
MPI_PACKAGES=(libopenmpi-dev=mpicc.openmpi openmpi-bin=mpiexec.openmpi libmpich-dev= mpich=mpicc.mpich
    iproute2=ip)
LLAMA_PACKAGES=(cmake=cmake python3=python3 python3-venv=)
LINT_PACKAGES=(lua-check=luacheck shellcheck=shellcheck clang-tidy=clang-tidy)

# For the instruction sets that this CPU lacks. Without them those tests are skipped.
EMULATOR_PACKAGES=()
if [ "$(uname -m)" = x86_64 ]; then
    EMULATOR_PACKAGES+=(gcc-aarch64-linux-gnu=aarch64-linux-gnu-gcc libc6-dev-arm64-cross=
        qemu-user=qemu-aarch64)
    if ! grep -qsw avx512bw /proc/cpuinfo; then
        EMULATOR_PACKAGES+=(bochs=bochs bochs-term= bochsbios= vgabios= isolinux= syslinux-common=
            genisoimage=genisoimage cpio=cpio)
    fi
fi

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

is_present() {
    local package=${1%%=*} probe=${1#*=}
    case $probe in
    "") ! has_apt || dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ;;
    pkg-config:*) pkg-config --exists "${probe#*:}" 2>/dev/null ;;
    *) command -v "$probe" >/dev/null ;;
    esac
}

# Returns 1, having listed them, if some are still missing.
install_packages() {
    local entry missing=() available=() as_root=()
    for entry in "$@"; do
        is_present "$entry" || missing+=("${entry%%=*}")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    if has_apt && command -v "${as_root[0]:-env}" >/dev/null; then
        echo "Installing with apt-get: ${missing[*]}"
        "${as_root[@]}" apt-get update -qq || true
        # Releases split packages differently: older clangs come with their runtime.
        for entry in "${missing[@]}"; do
            if [ "$entry" != libclang-rt-dev ] || apt-cache show "$entry" >/dev/null 2>&1; then
                available+=("$entry")
            fi
        done
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${available[@]}" >/dev/null && return 0
    fi
    echo "Please install these (by their Debian names): ${missing[*]}" >&2
    return 1
}

need_packages() { install_packages "$@" || exit 1; }

want_packages() { install_packages "$@" || echo "The tests that need them will be skipped." >&2; }

# install_python_tools REQUIREMENTS FOLDER
install_python_tools() {
    cmp -s "$1" "$2/requirements.txt" && return 0
    echo "Installing with pip, into $2: $(grep -v '^#' "$1" | xargs)"
    python3 -m venv "$2" && "$2/bin/pip" install -q --disable-pip-version-check -r "$1" &&
        cp "$1" "$2/requirements.txt"
}

need_python_tools() { install_python_tools tests/requirements.txt build/venv; }

# The tests and the benchmark share this PyTorch. PyPI's would bring gigabytes of CUDA.
install_conda_peers() {
    [ ! -f build/peers/complete ] || return 0
    command -v micromamba >/dev/null || return 1
    echo "Installing with micromamba, into build/peers: onednn pytorch-cpu numpy"
    rm -rf build/peers
    micromamba create -q -y -p "$PWD/build/peers" -c conda-forge 'onednn=3.*=omp*' pytorch-cpu numpy &&
        touch build/peers/complete && return 0
    rm -rf build/peers
    return 1
}

want_pytorch() {
    [ -n "${OPF_TORCH_PYTHON-}" ] || install_conda_peers ||
        echo "PyTorch needs micromamba, or OPF_TORCH_PYTHON. Its tests will be skipped." >&2
}

need_lint_tools() {
    need_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "${LINT_PACKAGES[@]}"
    need_python_tools
}

need_test_tools() {
    need_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
    want_packages "${EMULATOR_PACKAGES[@]}" "${MPI_PACKAGES[@]}"
    need_python_tools
    want_pytorch
}

# Sets BENCH_PYTHON to a Python with as many peers beside it as can be had. OPF_BENCH_PYTHON names
# one to use as it is.
want_bench_peers() {
    BENCH_PYTHON=${OPF_BENCH_PYTHON:-build/peers/bin/python}
    [ -z "${OPF_BENCH_PYTHON-}" ] || return 0
    install_packages libxnnpack-dev= libpthreadpool-dev= "${MPI_PACKAGES[@]}" || true
    install_conda_peers && return 0
    echo "A current oneDNN needs micromamba. Installing with pip, into build/peers: numpy torch"
    need_packages python3=python3 python3-venv=
    python3 -m venv --clear build/peers
    build/peers/bin/pip install -q numpy
    if build/peers/bin/pip install -q torch; then touch build/peers/complete; fi
}
