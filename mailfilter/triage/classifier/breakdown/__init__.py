"""A score's terms, arranged for a person: groups, their clues, and a sentence. No term is changed or lost."""
