from numba.core import caching

from config.fingerprint import fingerprint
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


def test_a_kernels_fingerprint_follows_the_constants_and_functions_that_it_uses():
    def of(source):
        names = {"__name__": "skills.example"}
        exec(f"{source}\ndef outer(x): return helper(x) + 1", names)
        return fingerprint(names["outer"])

    original = "LAYER = 2\ndef helper(x): return x * LAYER"
    assert of(original) == of(f"UNUSED = 1\n{original}")
    assert len({of(original), of(original.replace("2", "3")), of(original.replace("*", "+"))}) == 3
