from numba.core import caching

from config.kernels import typed_kernel


def test_a_kernel_compiles_when_no_folder_can_hold_its_cache(monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)

    @typed_kernel
    def doubled(value: float) -> float:
        return 2 * value

    assert doubled(1.5) == 3
    assert doubled.stats.cache_path is None
