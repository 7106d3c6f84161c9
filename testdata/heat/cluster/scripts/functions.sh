retry() {
    for _ in 1 2 3; do "$@" && return; done
    return 1
}
