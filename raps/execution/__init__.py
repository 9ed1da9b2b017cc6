"""The executor: a tree of tasks that is touched only when something happens to it."""
