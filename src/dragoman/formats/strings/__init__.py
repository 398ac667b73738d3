"""The files that hold an app's strings, one module a format. Each finds its strings, and `rewriter` replaces them."""
