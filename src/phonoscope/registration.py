"""Telling Transformers of our models and tasks, but only once the program has imported it."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_REGISTERING = ("phonoscope.spam", "phonoscope.sparcle", "phonoscope.tts")


def register_with_transformers() -> None:
    if "transformers" in sys.modules:
        _register()
    else:
        sys.meta_path.insert(0, _Watcher())


def _register() -> None:
    if find_spec("torch"):
        for name in _REGISTERING:
            import_module(name)


class _Watcher:
    """An import hook that registers when Transformers has been imported, and then removes itself.

    One of our own modules may be what imports it. So those are watched too, and registering waits
    until none is half run.
    """

    def __init__(self) -> None:
        self.running = 0

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != "transformers" and not name.startswith("phonoscope."):
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if spec and spec.loader:
            spec.loader = _WatchedLoader(spec.loader, self)  # type: ignore[assignment]
        return spec


class _WatchedLoader:
    def __init__(self, loader: Any, watcher: _Watcher) -> None:
        self._loader, self._watcher = loader, watcher

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        watcher = self._watcher
        module.__loader__ = module.__spec__.loader = self._loader  # type: ignore[union-attr]
        watcher.running += 1
        try:
            self._loader.exec_module(module)
        finally:
            watcher.running -= 1
        if not watcher.running and "transformers" in sys.modules and watcher in sys.meta_path:
            sys.meta_path.remove(watcher)
            _register()
