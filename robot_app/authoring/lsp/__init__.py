"""`rap lsp`: the checker's errors, completion, hover and definitions, for editors."""
