"""The blackboard: facts, queries and history."""
