"""The blackboard: facts, queries and history."""

from memory.blackboard import ErasedFact, FactChange, Memory
from memory.facts import ANY, Fact, Text, Value, matches

__all__ = ["ANY", "ErasedFact", "Fact", "FactChange", "Memory", "Text", "Value", "matches"]
