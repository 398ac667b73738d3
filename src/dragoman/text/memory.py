from dragoman.memory import Memory

__all__ = ["Memory"]
